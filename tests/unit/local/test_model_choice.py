import pytest

from threadkeep.local.data_dir import DataDir
from threadkeep.local.errors import LaunchError
from threadkeep.local.model.choice import choose_local_model
from threadkeep.local.model.download import choose_files
from threadkeep.local.model.files import model_file

SPLIT = ["Q8_0/m-Q8_0-00001-of-00002.gguf", "Q8_0/m-Q8_0-00002-of-00002.gguf"]
FILES = ["README.md", "mmproj-Q4_K_M.gguf", "m-Q4_K_M.gguf", "m-F16.gguf", "m-BF16.gguf", *SPLIT]


@pytest.mark.parametrize(
    ("files", "quantisation", "chosen"),
    [
        (FILES, None, ["m-Q4_K_M.gguf"]),
        (FILES, "f16", ["m-F16.gguf"]),
        (FILES, "Q8_0", SPLIT),
        (SPLIT, None, SPLIT),
    ],
)
def test_one_model_is_chosen_from_a_repository(files, quantisation, chosen):
    assert choose_files(files, quantisation) == chosen


@pytest.mark.parametrize(
    ("files", "quantisation", "message"),
    [(["model.safetensors"], None, "no GGUF"), (FILES, "Q2_K", "m-F16.gguf")],
)
def test_a_repository_without_that_model_says_what_it_has(files, quantisation, message):
    with pytest.raises(LookupError, match=message):
        choose_files(files, quantisation)


@pytest.mark.parametrize("choice", ["models/missing.gguf", "llama3", "../up/two"])
def test_a_choice_that_is_no_file_and_no_repository_is_refused(choice):
    with pytest.raises(LaunchError, match="neither a file nor"):
        model_file(choice)


def test_no_local_model_runs_when_the_config_file_has_a_provider(tmp_path):
    config = tmp_path / "config.json"
    config.write_text('{"providers": {"mine": {"baseUrl": "http://models.invalid/v1"}}}')

    assert choose_local_model(None, {"THREADKEEP_CONFIG": str(config)}, DataDir(tmp_path)) is None
