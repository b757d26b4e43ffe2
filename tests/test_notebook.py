"""What a real kernel displays."""

import pytest

nbclient = pytest.importorskip("nbclient")
nbformat = pytest.importorskip("nbformat")

CELLS = {
    "result": "import derive\nr = derive.prove('exp(x)/(1 + exp(x)) = 1/(1 + exp(x))')\nr",
    "plot": "r.plot()",
    "derivation": "d = derive.Derivation('Halves')\nd.chain('x/2 + x/2').equals('x', 'add')\nd",
    "loss": "derive.compile('(f - y)**2/2', args=['y', 'f'], wrt='f')",
    "fit": "derive.fit([[0.0], [1.0], [2.0], [3.0]], [0, 1, 0, 1])",
    "limit": "from derive.verify import run_all\nprint(*run_all(sum, [range(10**15)], 0.2))",
}


@pytest.fixture(scope="module")
def outputs(tmp_path_factory):
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, CELLS.values())))
    folder = {"metadata": {"path": tmp_path_factory.mktemp("notebook")}}
    nbclient.NotebookClient(notebook, timeout=120, resources=folder).execute()
    return {name: cell.outputs for name, cell in zip(CELLS, notebook.cells, strict=True)}


@pytest.mark.parametrize(
    ("cell", "parts"),
    [
        ("result", ["refuted", r"\frac"]),
        ("derivation", ["Halves", r"\frac"]),
        ("loss", [r"\frac"]),
        ("fit", ["<table"]),
    ],
)
def test_typeset_display(outputs, cell, parts):
    (output,) = outputs[cell]
    rich = "".join(text for kind, text in output.data.items() if kind != "text/plain")
    assert all(part in rich for part in parts)


def test_a_plot_is_a_picture(outputs):
    (output,) = outputs["plot"]
    assert output.data["image/png"].startswith("iVBOR")


def test_the_time_limit_works_in_a_kernel(outputs):
    assert "time limit" in outputs["limit"][0].text
