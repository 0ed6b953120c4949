"""--gpu with a gpgpusim.config: the settings that it gives, worked out from the options."""

import json

import pytest
from conftest import run

CONFIG = """\
# Two clusters of three
-gpgpu_n_clusters 2
-gpgpu_n_cores_per_cluster 3
-gpgpu_shader_core_pipeline 1536:32
-gpgpu_shader_cta 8
-gpgpu_coalesce_arch 70
-gpgpu_flush_l1_cache 1
#-gpgpu_cache:dl1 S:1:128:1,L:T:m:L:L,A:512:8,16:0,32
-gpgpu_cache:dl1  S:4:128:64,F:L:m:N:L,A:512:8,16:0,32  # 32 KiB
-gpgpu_n_mem 3
-gpgpu_n_sub_partition_per_mchannel 2
-gpgpu_cache:dl2 S:32:128:24,L:B:m:L:P,A:192:4,32:0,32
-gpgpu_cache:dl2_texture_only 0
-gpgpu_dram_timing_opt "nbk=16:CCD=1:
                        CL=12:WL=2"
"""


@pytest.fixture
def analyze(tmp_path):
    def with_config(text, status=0):
        (tmp_path / "gpgpusim.config").write_bytes(text.encode())
        arguments = ("analyze", "t.wst", "--gpu", "gpgpusim.config", "--format", "json")
        done = run(*arguments, status=status, cwd=tmp_path)
        return done.stderr if status else json.loads(done.stdout)

    run("generate", "stream:elements=1K", "-o", tmp_path / "t.wst")
    return with_config


@pytest.mark.parametrize(
    ("more", "expected"),
    [
        ("", {"sms": "6", "sm.max_warps": "48", "sm.max_blocks": "8"}),
        ("", {"l1.size": "32768", "l1.sets": "4", "l1.sector": "32", "l1.policy": "fifo"}),
        ("", {"l1.write": "evict", "l1.local_write": "back", "l1.write_allocate": "none"}),
        ("", {"l1.carveouts": "", "l2.size": str(6 * 32 * 128 * 24), "l2.ways": "24"}),
        ("-gpgpu_n_clusters 5", {"sms": "15"}),
        ("-gpgpu_scheduler lrr", {"sm.warp_order": "round-robin"}),
        ("-gpgpu_cache:dl1 N:32:64:4,L:T:m:L:H,A:1:1,1", {"l1.sector": "64", "l1.index": "hash"}),
        ("-gpgpu_cache:dl1 none -gpgpu_cache:dl2 none", {"l1.size": "0", "l2.size": "0"}),
        ("-gpgpu_gmem_skip_L1D 1", {"l1.policy": "bypass"}),
        (
            "-gpgpu_adaptive_cache_config 1 -gpgpu_unified_l1d_size 96 -gpgpu_shmem_option 32,64",
            {"l1.size": "98304", "l1.carveouts": "32768 65536"},
        ),
    ],
)
def test_settings(analyze, more, expected):
    settings = analyze(CONFIG + more)["settings"]
    assert {key: settings[key] for key in expected} == expected


def test_saved_on_windows(analyze):
    assert analyze("\ufeff" + CONFIG.partition("\n")[2].replace("\n", "\r\n")) == analyze(CONFIG)


def test_names_what_it_does_not_model(analyze):
    assert "write_ratio" not in analyze(CONFIG)["notes"][0]
    note = analyze(CONFIG + "-gpgpu_l1_cache_write_ratio 25 -gpgpu_flush_l2_cache 1")["notes"][0]
    assert all(word in note for word in ("not modelled: MSHRs", "write_ratio", "--cold"))


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ("-gpgpu_n_clusters many", "-gpgpu_n_clusters"),
        ("-gpgpu_cache:dl1 4:128:64,L:L:m:N", "-gpgpu_cache:dl1: expected none, or a cache"),
        ("-gpgpu_cache:dl2 S:32:128:24,Q:B:m:L:P,A:1:1,1", "the replacement is 'Q'"),
        ("-gpgpu_cache:dl1 S:999999999:128:999999999,L:T:m:L:L", "too large"),
        ("-gpgpu_shader_core_pipeline 2048:64", "warps of 32"),
    ],
)
def test_refusals(analyze, more, message):
    assert message in analyze(CONFIG + more, status=2)
