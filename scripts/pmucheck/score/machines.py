"""The machine on which a planted fault is scored."""

from __future__ import annotations

from dataclasses import dataclass
from fnmatch import fnmatchcase

from ..models.catalogue import USUAL_MODELS
from ..models.switches import AMD, INTEL
from ..testkernel.faults import Fault

# The models whose driver a folder holds. Any other code runs on every model of its architecture.
VENDORS = {"arch/x86/events/intel/": INTEL, "arch/x86/events/amd/": AMD}
DRIVER_AREAS = ("amd", "arm-pmuv3", "cpumf", "intel", "pebs-lbr", "*-draw")
UPSTREAM_AREA = "upstream"


@dataclass(frozen=True, order=True)
class Machine:
    arch: str
    pmu: str = ""  # empty for the test kernel's usual one
    debug: bool = False

    @property
    def name(self) -> str:
        return "-".join(filter(None, [self.arch, self.pmu, "debug" * self.debug]))

    def can_show(self, fault: Fault) -> bool:
        pmu = self.pmu or USUAL_MODELS.get(self.arch, "")
        return self.arch in fault.architectures and all(pmu in each for each in _vendors(fault))


def is_in_a_driver(fault: Fault) -> bool:
    return any(fnmatchcase(fault.area, glob) for glob in DRIVER_AREAS)


def _vendors(fault: Fault) -> list[tuple[str, ...]]:
    return [models for change in fault.changes for folder, models in VENDORS.items()
            if change.file.startswith(folder)]


def machine_for(fault: Fault, pmu: str = "", debug: bool = False) -> Machine:
    """x86 comes first, since its model has precise samples and branch stacks."""
    arch = "x86_64" if "x86_64" in fault.architectures else fault.architectures[0]
    own = next((models[0] for models in _vendors(fault)), USUAL_MODELS.get(arch, ""))
    return Machine(arch, pmu or own, debug)
