from hypothesis import settings

# Seeded, so that a failure in CI is the same failure at a desk.
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")
