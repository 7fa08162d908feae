import subprocess
import sys

import pytest

OPTIMISERS = """
import llvmlite.binding as llvm
import psutil
import markerscope.ui

llvm.initialize_native_target()
machine = llvm.Target.from_default_triple().create_target_machine()
builder = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(3))
before = psutil.Process().memory_info().rss
for _ in range(2000):
    builder.getModulePassManager()
print(psutil.Process().memory_info().rss - before)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems count memory otherwise.")
def test_the_server_frees_the_compilers_optimisers():
    kept = int(subprocess.check_output([sys.executable, "-c", OPTIMISERS]))
    assert kept < 10e6  # 60 MB where they are never freed
