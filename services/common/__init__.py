"""What every service needs in order to run. No domain logic."""
