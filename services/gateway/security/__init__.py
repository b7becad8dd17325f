"""Who may reach the gateway, and what a browser may do with its replies."""
