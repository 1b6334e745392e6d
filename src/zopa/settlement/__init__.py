"""What happens after the handshake: escrow, evidence, review and payment, simulated."""
