"""How long a pause may be, within a walk and within a recording."""

REUSE_SECONDS = 3600
"""An id that comes back after longer than this has been given to somebody else."""
FOLLOW_SECONDS = 60
"""A file that begins this soon after another ends carries on its recording."""
