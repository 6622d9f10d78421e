"""What --nested comes to, and what its host is made of. Nothing here fetches or boots anything."""

import lzma
import struct
import subprocess
from pathlib import Path

import pytest

from pmucheck.base.architectures import ARCHITECTURES
from pmucheck.base.errors import KernelError, LabError
from pmucheck.images.modules import in_load_order, uname_of
from pmucheck.images.programs import packaged_program
from pmucheck.targets.guest import GuestOptions
from pmucheck.targets.nested import NestedGuest, module_parameters

X86 = ARCHITECTURES["x86_64"]


@pytest.mark.parametrize("options, remedy", [
    ("--arch s390x --kernel 6.12", "use --arch aarch64 or --pmu amd"),
    ("--pmu cpumf --kernel 6.12", "use --arch aarch64 or --pmu amd"),
    ("--arch ppc64le --kernel 6.12", "use --arch aarch64 or --pmu amd"),
    ("--arch x86_64 --kernel 6.12", "needs --pmu amd"),
    ("--pmu intel --kernel 6.12", "needs --pmu amd"),
    ("--arch aarch64 --pmu amd --kernel 6.12", "drop --pmu"),
    ("--pmu amd --kernel test", "give --kernel a series"),
    ("--arch aarch64 --kernel Image", "give --kernel a series"),
    ("--pmu amd --kernel 6.12 --icount off", "drop --icount off"),
    ("--target ssh://box.invalid", "give --kernel with --arch or --pmu"),
])
def test_the_lab_refuses_what_it_cannot_nest(lab, tmp_path, options, remedy):
    done = lab("run", "--nested", *options.split(), "--out", "out", status=2)
    assert remedy in done.stderr and not (tmp_path / "out").exists()


def test_the_rerun_is_nested_too():
    words = NestedGuest(X86, "6.12", GuestOptions(pmu="amd", cpus=2)).launcher(Path("out"))
    assert {"--nested", "--pmu=amd", "--cpus=2"} <= set(words[:words.index("--")])


def test_a_module_gets_its_own_words_of_the_command_line():
    append = "quiet kvm.enable_pmu=0 kvm_amd.npt=0 kvm-amd.vgif=0 kvm"
    assert module_parameters("kvm", append) == ["enable_pmu=0"]
    assert module_parameters("kvm-amd", append) == ["npt=0", "vgif=0"]


def test_a_module_comes_once_and_after_those_that_it_needs():
    packed = {"kvm-amd.ko.xz": lzma.compress(b"\0depends=kvm,ccp,irqbypass\0"),
              "kvm.ko": b"\0depends=irqbypass\0", "irqbypass.ko": b"\0depends=\0",
              "ccp.ko": b"\0depends=\0", "kvm-intel.ko": b"\0depends=kvm\0"}
    modules = in_load_order("kvm-amd", packed)
    assert list(modules) == ["irqbypass", "kvm", "ccp", "kvm-amd"]
    assert modules["kvm-amd"].startswith(b"\0depends=")
    with pytest.raises(KernelError, match="has no module kvm-amd; choose another release"):
        in_load_order("kvm-amd", {})


def test_an_image_names_the_package_of_its_modules():
    image = bytes(0x20e) + struct.pack("<H", 0x100) + bytes(0xf0) + b"6.1.0-9-cloud-amd64 (a@b) #1"
    assert uname_of(image) == "6.1.0-9-cloud-amd64"


def test_a_program_takes_along_only_the_libraries_that_it_needs(tmp_path):
    libraries, program = tmp_path / "usr/lib" / X86.triplet, tmp_path / "usr/bin/vmm"
    libraries.mkdir(parents=True)
    program.parent.mkdir()
    for out, needs in [(libraries / "ld-a.so", []), (libraries / "libunused.so", []),
                       (libraries / "libb.so", ["-l:ld-a.so"]), (program, ["-lb"])]:
        subprocess.run(["cc", "-shared", "-nostdlib", "-xc", "/dev/null", "-o", out,
                        f"-L{libraries}", "-Wl,--no-as-needed", *needs], check=True)
    assert packaged_program([tmp_path], "vmm", X86).keys() == {
        "bin/vmm", "lib/libb.so", "lib/ld-a.so", "lib64/ld-a.so"}
    (libraries / "ld-a.so").unlink()
    with pytest.raises(LabError, match="vmm needs ld-a.so"):
        packaged_program([tmp_path], "vmm", X86)
