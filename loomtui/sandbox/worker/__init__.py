"""What runs inside a worker. It imports only `strategy/` and `domain/`."""
