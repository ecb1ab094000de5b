"""Running stages side by side: processes, the Prefect server, the cluster and watching."""
