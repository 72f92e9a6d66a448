"""ComponentBench: small pages with a task and a checker each, over the widgets of three libraries."""
