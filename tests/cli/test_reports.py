"""Saved results, and the reports made of them."""

import base64
import csv
import hashlib
import html.parser
import io
import json
import subprocess
import zlib

import numpy as np
import pytest
from PIL import Image
from programs import ROOT

FIXTURE = ROOT / "tests" / "data" / "version-1.ksresult"
KERNEL = "kernel void flip(global const uchar *src, global uchar *dst) {\n  %s\n}\n"
FLIP = KERNEL % (
    "size_t i = get_global_id(1) * get_global_size(0) + get_global_id(0); dst[i] = 255 - src[i];"
)
MARKUP = '</pre><script>alert("x")</script>&amp;'


class Page(html.parser.HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.text = [], [], ""
        self.feed(path.read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


@pytest.fixture
def saved():
    return json.loads(FIXTURE.read_text())


@pytest.fixture
def report(cli, tmp_path):
    def make(document, *options, status=0):
        text = document if isinstance(document, str) else json.dumps(document)
        (tmp_path / "r.ksresult").write_text(text)
        return cli("report", "r.ksresult", *options, status=status)

    return make


def pdf_text(path):
    return subprocess.check_output(["pdftotext", "-layout", path, "-"], text=True)


def test_a_run_is_saved_whole_and_without_its_folders(cli, tmp_path):
    folder = tmp_path / "Jane Roe"
    folder.mkdir()
    (folder / "flip.cl").write_text(FLIP)
    picture = np.arange(256, dtype=np.uint8).reshape(8, 32)
    np.save(folder / "Roe.npy", picture)
    live = cli.json(
        *("run", folder / "flip.cl", f"--arg=src={folder}/Roe.npy", "-DSIDE=3"),
        *("--save-result=r.ksresult", "--report=r.html", "--report=r.csv"),
    )

    for name in ("r.ksresult", "r.html", "r.csv"):
        text = (tmp_path / name).read_text()
        assert "Jane" not in text and "Roe.npy" not in text and str(tmp_path) not in text
    again = cli.json("report", "r.ksresult")
    assert again == json.loads((tmp_path / "r.ksresult").read_text())
    assert again | {"buffers": None} == live | {"buffers": None}
    assert "-D SIDE: 3" in again["options"]
    src, dst = again["buffers"]
    assert src["before"]["sha256"] == hashlib.sha256(picture.tobytes()).hexdigest()
    pixels = zlib.decompress(base64.b64decode(dst["after"]["preview"]["pixels"]))
    assert pixels == (255 - picture).tobytes()


def test_version_1_still_opens(cli, saved):
    assert saved["verdict"]["sentence"] in cli("report", FIXTURE).stdout


def test_previews_can_be_left_out(report, saved, tmp_path):
    report(saved, "--to=with.html")
    report(saved, "--no-previews", "--to=without.html", "--to=copy.ksresult")
    assert Page(tmp_path / "with.html").tags.count("img") == 3
    assert Page(tmp_path / "without.html").tags.count("img") == 1
    assert "preview" not in (tmp_path / "copy.ksresult").read_text()


def test_names_and_source_stay_text(report, saved, tmp_path):
    saved["title"] = saved["device"]["name"] = saved["buffers"][0]["name"] = MARKUP
    saved["source"] = "".join(f"line_{n} {MARKUP}\n" for n in range(200))
    report(saved, "--to=r.html", "--to=r.pdf")

    page = Page(tmp_path / "r.html")
    assert "script" not in page.tags
    assert saved["source"] in page.text and f"{MARKUP} on {MARKUP}" in page.text
    assert all(link.startswith("data:image/png;") for link in page.links)
    text = pdf_text(tmp_path / "r.pdf")
    assert all(f"line_{n} {MARKUP}" in text for n in range(200))
    assert text.count("\f") > 3
    for heading in ("Data", "Figures", "Machine", "Method"):
        assert heading in text and heading in page.text


@pytest.mark.parametrize(
    ("title", "cell"),
    [("=1+1", "'=1+1"), (" @A", " '@A"), ("a;-2", "a;'-2"), ('a,"b"\n', 'a,"b" ')],
)
def test_the_csv_has_every_sample_and_no_formula(report, saved, tmp_path, title, cell):
    report(saved | {"title": title}, "--to=r.csv")
    rows = list(csv.DictReader((tmp_path / "r.csv").open(newline="")))
    assert {row["title"] for row in rows} == {cell}
    for figure in ("total", "kernel"):
        own = [r for r in rows if (r["role"], r["figure"]) == ("device", figure)]
        assert [float(r["seconds"]) for r in own] == saved["device"][figure]["samples"]


@pytest.mark.parametrize(
    ("place", "value", "complaint"),
    [
        ("version", 99, "later version"),
        ("format", "other", "not a saved result"),
        ("device", None, "“device”"),
        ("time", "noon", "“time”"),
        ("device.total.samples", [-1], "“samples”"),
        ("device.total.samples", [1] * 10001, "“samples”"),
        ("device.total", None, "“total”"),
        ("device.steps.0.global", [1, 2, 3, 4], "“global”"),
        ("baselines", [{}] * 17, "“baselines”"),
        ("buffers.0.before.preview.width", 10**6, "damaged preview"),
        ("buffers.0.before.preview.height", 1, "damaged preview"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_damaged_file_is_refused(report, saved, tmp_path, place, value, complaint):
    *path, last = (int(key) if key.isdigit() else key for key in place.split("."))
    target = saved
    for key in path:
        target = target[key]
    target[last] = value
    (tmp_path / "old.html").write_text("kept")
    message = report(saved, "--to=old.html", status=1).stderr
    assert complaint in message and "r.ksresult" in message
    assert (tmp_path / "old.html").read_text() == "kept"


def test_other_bad_input(cli, report, saved, tmp_path):
    for text in ("", FIXTURE.read_text()[:900], "[" * 100000):
        assert "cut short or damaged" in report(text, status=1).stderr
    with (tmp_path / "big.ksresult").open("w") as file:
        file.truncate(10**9)
    assert "larger than 32 MB" in cli("report", "big.ksresult", status=1).stderr
    assert ".html, .pdf" in report(saved, "--to=r.doc", status=2).stderr
    assert "was not saved" in report(saved, "--to=no/r.pdf", "--to=r.csv", status=1).stderr
    assert (tmp_path / "r.csv").exists()
    assert "\x1b" not in report(saved | {"printed": "\x1b[2J"}).stdout


@pytest.mark.parametrize(("aspect", "shown"), [(None, 2), (0.5, 0.5), (1e300, 6), (-1, 2)])
def test_a_picture_keeps_its_proportions(report, saved, tmp_path, aspect, shown):
    pixels = base64.b64encode(zlib.compress(bytes(200))).decode()
    black = {"width": 20, "height": 10, "channels": 1, "pixels": pixels, "aspect": aspect}
    saved["buffers"][0]["before"]["preview"] = black
    report(saved, "--to=r.html")

    link = Page(tmp_path / "r.html").links[1]
    picture = Image.open(io.BytesIO(base64.b64decode(link.partition(",")[2]))).convert("L")
    assert picture.width / picture.height == pytest.approx(shown, rel=0.02)
    assert np.mean(np.array(picture) == 0) > 0.97
