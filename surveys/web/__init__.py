"""What every feature's pages are built from: access checks, routes, forms and mail."""
