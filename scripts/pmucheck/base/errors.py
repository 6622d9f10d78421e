"""The errors that the lab reports to its user. Each message gives a cause and a remedy."""


class LabError(Exception):
    """The lab could not do its job."""


class UsageError(LabError):
    """The user asked for something that cannot be done."""


class OverwriteError(UsageError):
    """An output would destroy a file that is not the lab's to replace."""


class KernelError(LabError):
    """One kernel cannot be had, built or booted. Another may work, so a bisection skips it."""


class Stopped(LabError):
    """The target hung, panicked or went away after it had started the job."""

    def __init__(self, shape: str, what: str) -> None:
        super().__init__(what)
        self.shape = shape
