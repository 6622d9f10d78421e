"""The test kernel, with its modelled PMUs, its conditions and its planted faults."""
