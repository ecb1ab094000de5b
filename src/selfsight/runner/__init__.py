"""Run stages in parallel, with their processes, the Prefect server, the cluster and watching."""
