"""What exports leave out of the user's data."""

import json
from pathlib import Path

import numpy as np
import pytest
from dicom_files import picture, save
from pydicom import uid

pytestmark = pytest.mark.usefixtures("in_own_folder")

PIXELS = np.arange(64, dtype=np.uint16).reshape(8, 8)
CAPTURE = {"SOPClassUID": uid.SecondaryCaptureImageStorage}


@pytest.fixture(autouse=True)
def kernel(in_own_folder):
    Path("k.cl").write_text(
        "kernel void k(global const float *in, global float *out) {"
        " out[get_global_id(0)] = in[get_global_id(0)]; }"
    )


@pytest.mark.parametrize(
    ("elements", "may_show_text"),
    [
        ({}, False),
        ({"BurnedInAnnotation": "YES"}, True),
        ({"Modality": "US"}, True),
        ({"ImageType": ["DERIVED", "SECONDARY"]}, True),
        (CAPTURE, True),
        (CAPTURE | {"BurnedInAnnotation": "NO"}, False),
    ],
)
def test_dicom_that_may_show_text_is_known(cli, elements, may_show_text):
    save("a.dcm", picture(PIXELS, **elements))

    notices = cli.json("run", "k.cl", "--once", "--arg=in=a.dcm")["notices"]

    assert ("burned-in-text" in [notice["code"] for notice in notices]) == may_show_text


def test_its_previews_are_exported_only_when_asked_for(cli):
    save("a.dcm", picture(PIXELS, BurnedInAnnotation="YES"))
    cli("run", "k.cl", "--arg=in=a.dcm", "--burned-in-previews", "--save-result=with.ksresult")
    cli("report", "with.ksresult", "--to=without.ksresult", "--to=r.html")

    assert Path("with.ksresult").read_text().count('"pixels"') == 2
    assert '"pixels"' not in Path("without.ksresult").read_text()
    assert Path("r.html").read_text().count("<img") == 1


def test_no_message_quotes_a_value(cli):
    Path("t.csv").write_text("4471,62\n1,9999\n")
    np.save("ref.npy", [[7733.0, 62], [1, 9999]])
    exports = ["--save-result=r.ksresult", "--report=r.html", "--no-previews"]

    done = cli("run", "k.cl", "--arg=in=t.csv", "--expect=out=ref.npy", *exports, status=3)

    assert "is 4471 where 7733 was expected" in done.stdout
    saved = json.loads(Path("r.ksresult").read_text())
    assert saved["comparisons"][0]["first_difference"]["expected"] is None
    for text in (json.dumps(saved), Path("r.html").read_text()):
        assert "read as two columns" in text and "it is at" in text
        assert not any(quote in text for quote in ("4471,62", "is 4471", "where 7733"))
