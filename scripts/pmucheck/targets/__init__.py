"""The machines that run a job: this one, one that is reached over SSH, and a QEMU guest."""
