"""The HTTP gateway: orders the steps across the services and runs the model."""
