"""What `impact view` draws: nodes in layers, and arrows from each user to what it uses."""
