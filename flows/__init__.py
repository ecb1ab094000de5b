"""Prefect flows that run the stages of dvc.yaml. DVC decides which stages are out of date."""
