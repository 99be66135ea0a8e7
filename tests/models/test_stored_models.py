import json
from pathlib import Path

import pytest
from numpy.testing import assert_allclose

import hdlss
from hdlss.io.model_file import FORMAT_VERSION
from hdlss.model.model import nested_steps
from hdlss.model.step import step_kinds

STORED = Path(__file__).parent / "stored"


@pytest.mark.parametrize(
    "path", sorted(STORED.glob("*/*.hdlss")), ids=lambda path: f"{path.parent.name}/{path.stem}"
)
def test_a_stored_model_predicts_what_it_did_when_saved(path):
    record = json.loads(path.with_suffix(".json").read_text())
    prediction = hdlss.load(path).classify(record["samples"], covariates=record.get("covariates"))
    assert prediction.predicted.tolist() == record["predicted"]
    assert_allclose(prediction.probabilities, record["probabilities"], atol=1e-4)


def test_every_format_and_every_kind_of_step_has_a_stored_model():
    for version in range(1, FORMAT_VERSION + 1):
        assert list(STORED.glob(f"format-{version}/*.hdlss"))
    models = [hdlss.load(path) for path in STORED.glob("*/*.hdlss")]
    parts = [(vars(model), model.predictor.steps) for model in models]
    unstored = set(step_kinds()) - {step.kind for step in nested_steps(parts)}
    assert not unstored, "add a case to store_models.py and run it"
