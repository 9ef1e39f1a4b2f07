"""The command that draws, on files that are written here."""

import json

import pytest

pytest.importorskip("matplotlib")
from hadvppm.plot import _benchmark, _camx_timings, main

RELEASED = """\
step,grid,rank,species,backend,upload_s,kernels_s,download_s,wall_s,bytes_uploaded,bytes_downloaded
1,1,0,70,cuda:0,1.00000E-03,2.00000E-03,3.00000E-03,4.00000E-03,100,100
2,1,0,70,cuda:0,3.00000E-03,2.00000E-03,3.00000E-03,6.00000E-03,100,100
"""
STAGES = f"""\
{RELEASED.splitlines()[0]},stage,camx_s
1,1,0,70,avx2,0,1e-3,0,1e-3,0,0,zadvec,2e-2
2,1,0,70,avx2,0,3e-3,0,3e-3,0,0,zadvec,
1,2,0,70,camx,0,0,0,5e-2,0,0,diffus,
"""


def bars(text):
    means = _camx_timings.picture(text).axes[1]
    names = [label.get_text() for label in means.get_yticklabels()]
    return names, [bar.get_width() for bar in means.patches]


def test_a_released_timing_file_shows_its_transfers():
    assert bars(RELEASED) == (["xyadvec, cuda:0"], pytest.approx([5, 2, 2, 3]))


def test_staging_is_drawn_where_a_file_has_it():
    heading, first, _ = RELEASED.splitlines()
    text = f"{heading},stage,camx_s,staging_s\n{first},xyadvec,,5e-4\n"
    assert bars(text) == (["xyadvec, cuda:0"], pytest.approx([4, 1, 2, 3, 0.5]))


def test_camxs_own_time_stands_beside_the_librarys():
    names = ["zadvec, grid 1, avx2", "zadvec, grid 1, camx", "diffus, grid 2, camx"]
    assert bars(STAGES) == (names, pytest.approx([2, 20, 50]))


def test_files_may_be_joined_or_resaved():
    resaved = (RELEASED + "\n,,,\n" + STAGES).replace(",", " , ").replace("\n", "\r\n")
    assert _camx_timings.read(resaved) == _camx_timings.read(RELEASED) + _camx_timings.read(STAGES)


def test_the_suite_and_scaling_are_drawn_with_their_warnings():
    case = {"case": "standard", "backend": "avx2", "seconds_per_cell_sweep": 2e-9}
    strong = [{"ranks": 1, "speedup": 0.9}, {"ranks": 2, "speedup": 1.7, "same_bits": False}]
    report = {"version": "0.1.0", "results": [case], "strong": strong, "warning": "too noisy"}
    figure = _benchmark.picture(json.dumps(report))
    assert figure.axes[0].lines[0].get_xdata() == pytest.approx([2])
    assert figure.axes[1].lines[0].get_xydata().tolist() == [[1, 0.9], [2, 1.7]]
    assert figure.get_supxlabel() == "too noisy; a back end did not give the reference's bits"


def test_the_picture_goes_beside_its_file(tmp_path):
    (tmp_path / "run.csv").write_text(STAGES, encoding="utf-8-sig")
    main([str(tmp_path / "run.csv")])
    assert (tmp_path / "run.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "no timed step"),
        ("hadvppm 0.1.0\n", "line 1 is neither JSON nor"),
        (RELEASED.replace(",", ";"), "between commas"),
        (RELEASED[:-20], "line 3 has 9 columns, not 11"),
        (RELEASED.replace("6.00000E-03", "****"), "line 3 has '****' for wall_s"),
        (RELEASED.replace("6.00000E-03", "NaN"), "line 3 has 'NaN' for wall_s"),
        ('{"version": "0.1.0", "results": [', "did the benchmark finish"),
        ('{"version": "0.1.0"}', "no table"),
        ('{"version": "0.1.0", "results": [{"backend": "avx2"}]}', "seconds_per_step"),
    ],
)
def test_an_unusable_file_is_named(tmp_path, capsys, text, words):
    (tmp_path / "file").write_text(text)
    with pytest.raises(SystemExit, match="1"):
        main([str(tmp_path / "file")])
    assert words in capsys.readouterr().err
    assert not (tmp_path / "file.png").exists()
