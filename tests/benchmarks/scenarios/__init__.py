"""What is measured. The scenarios in `api` and `page` run unchanged on either product."""
