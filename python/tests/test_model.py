import copy
import gc
import pickle
import subprocess

import numpy as np
import pytest
from conftest import QUICK, scene, scenes

import potts

IMAGE, MASK = scene(9)


def test_labels_and_probabilities(model):
    labels, probabilities = model.predict(IMAGE), model.predict(IMAGE, probabilities=True)
    assert labels.dtype == np.uint8 and np.array_equal(labels, MASK)
    assert np.array_equal(probabilities.argmax(-1), labels)
    assert probabilities.sum(-1) == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize(
    "given",
    [
        IMAGE.astype(np.int64),
        IMAGE.astype(">u2"),
        IMAGE.astype(np.uint16) * 257,
        IMAGE.astype(np.float16),
        IMAGE / 255,
        IMAGE + 1e-4,
        np.asfortranarray(IMAGE),
        IMAGE.transpose(2, 0, 1),
        np.dstack([IMAGE, np.full_like(MASK, 255)]),
        IMAGE.tolist(),
    ],
)
def test_any_type_and_layout_gives_the_same(model, given):
    assert model.predict(given, probabilities=True) == pytest.approx(model.predict(IMAGE, probabilities=True), abs=1e-3)


def test_a_stack_is_labelled_image_by_image(model):
    images, masks = scenes(4)
    assert np.array_equal(model.predict(images), masks)


def test_pixels_without_data_have_no_class(model):
    hidden = np.zeros(IMAGE.shape, bool)
    hidden[:2] = True
    masked = np.ma.array(IMAGE, mask=hidden)
    for given in np.where(hidden, np.nan, IMAGE), np.where(hidden, np.inf, IMAGE), masked, [masked]:
        assert (model.predict(given) == np.where(hidden[..., 0], model.no_data, MASK)).all()


@pytest.mark.parametrize("values", [(0, 255, 255), (0, 128, 255), (1, 2, 7), (300, 0, 5), (False, True, True)])
def test_labels_come_in_the_masks_values_also_from_a_file(values, tmp_path):
    images, masks = scenes(2)
    potts.train(images, np.array(values)[masks], QUICK).save(tmp_path / "model.potts")
    assert np.array_equal(potts.load(tmp_path / "model.potts").predict(IMAGE), np.array(values)[MASK])


@pytest.mark.parametrize("blank, options", [(255, {}), (-1, {}), (np.nan, {}), (9, {"unlabelled": 9})])
def test_strokes_on_one_image(blank, options):
    strokes = np.where(np.indices(MASK.shape)[0] % 3 == 0, MASK.astype(int), blank)
    model = potts.train(IMAGE.astype(float), strokes, QUICK, classes=["ground", "red", "blue"], **options)
    assert model.classes == ("ground", "red", "blue") and np.array_equal(model.predict(IMAGE), MASK)


@pytest.mark.parametrize("axis", [1, 3])
def test_batches_may_have_channels_first_or_last(model, axis):
    images, masks = scenes(3)
    images = np.moveaxis(images, 3, axis)
    stacked = potts.train(images, np.expand_dims(masks, axis), QUICK)
    assert np.array_equal(stacked.predict(images, probabilities=True), model.predict(scenes(3)[0], probabilities=True))


def test_one_example_may_be_nested_lists():
    assert np.array_equal(potts.train(IMAGE.tolist(), MASK.tolist(), QUICK).predict(IMAGE), MASK)


@pytest.mark.parametrize(
    "values, options, want", [((0, 1, 255), {}, (0, 1, 2)), ((0, 1, 2), {"unlabelled": 0}, (1, 2, 3))]
)
def test_an_absent_class_takes_no_pixels_from_the_others(values, options, want):
    with pytest.warns(potts.DataWarning, match="a pixel of the class absent"):
        model = potts.train(IMAGE, np.array(values)[MASK], QUICK, classes=["a", "b", "absent"], **options)
    assert model.values == want


@pytest.mark.filterwarnings("ignore::potts.DataWarning")
def test_a_model_trained_on_files_gives_the_masks_values_too(tmp_path):
    values = np.uint8([1, 2, 7])
    for folder in "images", "masks":
        (tmp_path / folder).mkdir()
    for i, (image, mask) in enumerate(zip(*scenes(4), strict=True)):
        np.save(tmp_path / f"images/{i}.npy", image)
        np.save(tmp_path / f"masks/{i}.npy", values[mask])
    assert np.array_equal(potts.train(tmp_path, pipeline=QUICK).predict(IMAGE), values[MASK])


def test_volumes():
    volumes, masks = scenes(2, shape=(5, 24, 32))
    model = potts.train(volumes, masks, QUICK, spacing=(2, 1, 1))
    assert np.array_equal(model.predict(volumes[0], spacing=(2, 1, 1)), masks[0])
    alone, listed = (potts.train(volumes[i], masks[i], QUICK, spacing=(2, 1, 1)) for i in (0, slice(1)))
    assert alone._content == listed._content


def test_a_model_outlives_its_host_and_its_copies(model):
    copies = [pickle.loads(pickle.dumps(model)), copy.deepcopy(model)]
    potts.close()
    assert all(np.array_equal(each.predict(IMAGE), MASK) for each in [*copies, model])
    del copies
    gc.collect()
    assert np.array_equal(model.predict(IMAGE), MASK)


def test_the_command_gives_the_same_probabilities(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # after the host has started
    model.save("model.potts")
    np.save("image.npy", IMAGE)
    program = potts._session.host()._process.args[0]
    subprocess.run([program, "predict", "model.potts", "image.npy", "--out", "out", "--probabilities"], check=True)
    assert np.array_equal(np.load("out/image.npy"), model.predict(IMAGE, probabilities=True))


def test_warnings_name_the_callers_line(model):
    with pytest.warns(potts.DataWarning, match="no training image has a pixel of the class absent") as caught:
        potts.train(*scenes(2), QUICK, classes=["ground", "red", "blue", "absent"])
    with pytest.warns(potts.DataWarning, match="grey") as more:
        model.predict(IMAGE[..., 0])
    assert {warning.filename for warning in [*caught, *more]} == {__file__}


@pytest.mark.parametrize(
    "images, masks, options, message",
    [
        ([IMAGE, IMAGE], [MASK], {}, "2 images but 1 masks"),
        (IMAGE, MASK.T, {}, r"its mask has \(32, 24\)"),
        (IMAGE, np.dstack([MASK] * 3), {}, "not a colour"),
        (IMAGE, MASK / 2, {}, "holds 0.5"),
        (IMAGE, 0 * MASK, {}, "from 2 to 255 classes"),
        (IMAGE, MASK, {"classes": ["a", "b"]}, "hold 2, which no class has"),
        (["image.png"], [MASK], {}, "image 0 is a str"),
        ([], [], {}, "no images"),
        (IMAGE, MASK, {"pipeline": "defualt"}, "default"),
        (IMAGE, MASK, {"set": {"effort": "much"}}, "thorough"),
    ],
)
def test_mistakes_in_training_are_named(images, masks, options, message):
    with pytest.raises(potts.InputError, match=message):
        potts.train(images, masks, **options)


def test_other_mistakes_are_named(model, tmp_path):
    with pytest.raises(potts.InputError, match="takes height × width × 3"):
        model.predict(np.zeros((8, 8, 5)))
    with pytest.raises(FileNotFoundError, match="absent.potts"):
        potts.load(tmp_path / "absent.potts")


DATA = "synthetic:count=6,width=48,height=32,classes=2"


@pytest.mark.filterwarnings("ignore::potts.DataWarning")
def test_runs_and_experiments(tmp_path):
    metrics = potts.run(QUICK, DATA, out=tmp_path / "run")
    assert potts.load(metrics["folder"] + "/model.potts").classes == potts.train(DATA, pipeline=QUICK).classes

    table = {"base": str(tmp_path / "run/pipeline.yaml"), "rows": {"plain": {}, "other": {"seed": 5}}}
    rows = potts.experiment(table, DATA, out=tmp_path / "table")
    assert [row["row"] for row in rows] == ["plain", "other"] and rows[0]["mean_iou"] == metrics["mean_iou"]
