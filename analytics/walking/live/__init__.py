"""PMI as it happens: one incremental engine, fed by a replay or by a sensor."""
