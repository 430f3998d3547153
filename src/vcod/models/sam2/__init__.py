"""SAM 2.1 (Ravi et al. 2024, Apache-2.0), as four stateless networks that run at any size."""
