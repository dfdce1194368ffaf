from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor
EFFORT_NORMAL: Effort
EFFORT_QUICK: Effort
EFFORT_THOROUGH: Effort
FORM_EDGE_TABLES: Form
FORM_EDGE_WEIGHTS: Form
FORM_KERNEL: Form
FORM_NODE_TABLE: Form
FORM_SET_LABELS: Form
FORM_SET_POTTS: Form
FORM_SET_TABLES: Form
FORM_UNSPECIFIED: Form
KIND_CLASSIFIER: Kind
KIND_FEATURES: Kind
KIND_GRAPH: Kind
KIND_LEARNER: Kind
KIND_POTENTIAL: Kind
KIND_SOLVER: Kind
KIND_UNSPECIFIED: Kind
WANT_EDGE_MARGINALS: Want
WANT_LABELS: Want
WANT_NODE_MARGINALS: Want

class Array(_message.Message):
    __slots__ = ["length", "offset"]
    LENGTH_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    length: int
    offset: int
    def __init__(self, offset: _Optional[int] = ..., length: _Optional[int] = ...) -> None: ...

class Batch(_message.Message):
    __slots__ = ["end", "examples", "samples"]
    END_FIELD_NUMBER: _ClassVar[int]
    EXAMPLES_FIELD_NUMBER: _ClassVar[int]
    SAMPLES_FIELD_NUMBER: _ClassVar[int]
    end: bool
    examples: _containers.RepeatedScalarFieldContainer[bytes]
    samples: Samples
    def __init__(self, examples: _Optional[_Iterable[bytes]] = ..., samples: _Optional[_Union[Samples, _Mapping]] = ..., end: bool = ...) -> None: ...

class Blob(_message.Message):
    __slots__ = ["files", "option"]
    FILES_FIELD_NUMBER: _ClassVar[int]
    OPTION_FIELD_NUMBER: _ClassVar[int]
    files: _containers.RepeatedCompositeFieldContainer[Array]
    option: str
    def __init__(self, option: _Optional[str] = ..., files: _Optional[_Iterable[_Union[Array, _Mapping]]] = ...) -> None: ...

class Channels(_message.Message):
    __slots__ = ["indices"]
    INDICES_FIELD_NUMBER: _ClassVar[int]
    indices: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, indices: _Optional[_Iterable[int]] = ...) -> None: ...

class Crops(_message.Message):
    __slots__ = ["balance", "count", "depth", "height", "width"]
    BALANCE_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    DEPTH_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_FIELD_NUMBER: _ClassVar[int]
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    balance: float
    count: int
    depth: int
    height: int
    width: int
    def __init__(self, count: _Optional[int] = ..., width: _Optional[int] = ..., height: _Optional[int] = ..., depth: _Optional[int] = ..., balance: _Optional[float] = ...) -> None: ...

class Data(_message.Message):
    __slots__ = ["bands", "effort", "inputs", "seed", "train", "validation"]
    BANDS_FIELD_NUMBER: _ClassVar[int]
    EFFORT_FIELD_NUMBER: _ClassVar[int]
    INPUTS_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    TRAIN_FIELD_NUMBER: _ClassVar[int]
    VALIDATION_FIELD_NUMBER: _ClassVar[int]
    bands: int
    effort: Effort
    inputs: _containers.RepeatedCompositeFieldContainer[Field]
    seed: int
    train: Split
    validation: Split
    def __init__(self, seed: _Optional[int] = ..., inputs: _Optional[_Iterable[_Union[Field, _Mapping]]] = ..., train: _Optional[_Union[Split, _Mapping]] = ..., validation: _Optional[_Union[Split, _Mapping]] = ..., bands: _Optional[int] = ..., effort: _Optional[_Union[Effort, str]] = ...) -> None: ...

class DescribeRequest(_message.Message):
    __slots__ = ["data", "forget", "stage"]
    DATA_FIELD_NUMBER: _ClassVar[int]
    FORGET_FIELD_NUMBER: _ClassVar[int]
    STAGE_FIELD_NUMBER: _ClassVar[int]
    data: Data
    forget: _containers.RepeatedScalarFieldContainer[int]
    stage: Stage
    def __init__(self, stage: _Optional[_Union[Stage, _Mapping]] = ..., data: _Optional[_Union[Data, _Mapping]] = ..., forget: _Optional[_Iterable[int]] = ...) -> None: ...

class Description(_message.Message):
    __slots__ = ["sources", "stages", "traits"]
    SOURCES_FIELD_NUMBER: _ClassVar[int]
    STAGES_FIELD_NUMBER: _ClassVar[int]
    TRAITS_FIELD_NUMBER: _ClassVar[int]
    sources: _containers.RepeatedScalarFieldContainer[str]
    stages: _containers.RepeatedCompositeFieldContainer[StageInfo]
    traits: Traits
    def __init__(self, stages: _Optional[_Iterable[_Union[StageInfo, _Mapping]]] = ..., traits: _Optional[_Union[Traits, _Mapping]] = ..., sources: _Optional[_Iterable[str]] = ...) -> None: ...

class Example(_message.Message):
    __slots__ = ["cells", "frame", "gradient", "graph", "inputs", "mask", "name", "output", "path", "seed", "start", "terms", "valid"]
    CELLS_FIELD_NUMBER: _ClassVar[int]
    FRAME_FIELD_NUMBER: _ClassVar[int]
    GRADIENT_FIELD_NUMBER: _ClassVar[int]
    GRAPH_FIELD_NUMBER: _ClassVar[int]
    INPUTS_FIELD_NUMBER: _ClassVar[int]
    MASK_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    PATH_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    TERMS_FIELD_NUMBER: _ClassVar[int]
    VALID_FIELD_NUMBER: _ClassVar[int]
    cells: Array
    frame: Frame
    gradient: Value
    graph: Graph
    inputs: _containers.RepeatedCompositeFieldContainer[Field]
    mask: Array
    name: str
    output: Value
    path: str
    seed: int
    start: Array
    terms: _containers.RepeatedCompositeFieldContainer[Term]
    valid: Array
    def __init__(self, name: _Optional[str] = ..., path: _Optional[str] = ..., seed: _Optional[int] = ..., frame: _Optional[_Union[Frame, _Mapping]] = ..., inputs: _Optional[_Iterable[_Union[Field, _Mapping]]] = ..., graph: _Optional[_Union[Graph, _Mapping]] = ..., terms: _Optional[_Iterable[_Union[Term, _Mapping]]] = ..., start: _Optional[_Union[Array, _Mapping]] = ..., mask: _Optional[_Union[Array, _Mapping]] = ..., cells: _Optional[_Union[Array, _Mapping]] = ..., output: _Optional[_Union[Value, _Mapping]] = ..., gradient: _Optional[_Union[Value, _Mapping]] = ..., valid: _Optional[_Union[Array, _Mapping]] = ...) -> None: ...

class Failure(_message.Message):
    __slots__ = ["example", "message"]
    EXAMPLE_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    example: int
    message: str
    def __init__(self, message: _Optional[str] = ..., example: _Optional[int] = ...) -> None: ...

class Field(_message.Message):
    __slots__ = ["cell", "cell_depth", "channels", "data"]
    CELL_DEPTH_FIELD_NUMBER: _ClassVar[int]
    CELL_FIELD_NUMBER: _ClassVar[int]
    CHANNELS_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    cell: int
    cell_depth: int
    channels: int
    data: Array
    def __init__(self, cell: _Optional[int] = ..., channels: _Optional[int] = ..., data: _Optional[_Union[Array, _Mapping]] = ..., cell_depth: _Optional[int] = ...) -> None: ...

class Fitted(_message.Message):
    __slots__ = ["blobs", "options_json", "parameters", "state"]
    BLOBS_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_JSON_FIELD_NUMBER: _ClassVar[int]
    PARAMETERS_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    blobs: _containers.RepeatedCompositeFieldContainer[Blob]
    options_json: str
    parameters: _containers.RepeatedCompositeFieldContainer[Values]
    state: Array
    def __init__(self, state: _Optional[_Union[Array, _Mapping]] = ..., parameters: _Optional[_Iterable[_Union[Values, _Mapping]]] = ..., options_json: _Optional[str] = ..., blobs: _Optional[_Iterable[_Union[Blob, _Mapping]]] = ...) -> None: ...

class Frame(_message.Message):
    __slots__ = ["depth", "height", "image_depth", "image_height", "image_width", "spacing", "width", "x", "y", "z"]
    DEPTH_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_FIELD_NUMBER: _ClassVar[int]
    IMAGE_DEPTH_FIELD_NUMBER: _ClassVar[int]
    IMAGE_HEIGHT_FIELD_NUMBER: _ClassVar[int]
    IMAGE_WIDTH_FIELD_NUMBER: _ClassVar[int]
    SPACING_FIELD_NUMBER: _ClassVar[int]
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    X_FIELD_NUMBER: _ClassVar[int]
    Y_FIELD_NUMBER: _ClassVar[int]
    Z_FIELD_NUMBER: _ClassVar[int]
    depth: int
    height: int
    image_depth: int
    image_height: int
    image_width: int
    spacing: Spacing
    width: int
    x: int
    y: int
    z: int
    def __init__(self, x: _Optional[int] = ..., y: _Optional[int] = ..., width: _Optional[int] = ..., height: _Optional[int] = ..., image_width: _Optional[int] = ..., image_height: _Optional[int] = ..., z: _Optional[int] = ..., depth: _Optional[int] = ..., image_depth: _Optional[int] = ..., spacing: _Optional[_Union[Spacing, _Mapping]] = ...) -> None: ...

class Graph(_message.Message):
    __slots__ = ["cell", "cell_depth", "classes", "edges", "first", "loss", "neighbours", "nodes", "painting", "regions", "truth", "weights"]
    CELL_DEPTH_FIELD_NUMBER: _ClassVar[int]
    CELL_FIELD_NUMBER: _ClassVar[int]
    CLASSES_FIELD_NUMBER: _ClassVar[int]
    EDGES_FIELD_NUMBER: _ClassVar[int]
    FIRST_FIELD_NUMBER: _ClassVar[int]
    LOSS_FIELD_NUMBER: _ClassVar[int]
    NEIGHBOURS_FIELD_NUMBER: _ClassVar[int]
    NODES_FIELD_NUMBER: _ClassVar[int]
    PAINTING_FIELD_NUMBER: _ClassVar[int]
    REGIONS_FIELD_NUMBER: _ClassVar[int]
    TRUTH_FIELD_NUMBER: _ClassVar[int]
    WEIGHTS_FIELD_NUMBER: _ClassVar[int]
    cell: int
    cell_depth: int
    classes: int
    edges: Array
    first: Array
    loss: Array
    neighbours: int
    nodes: int
    painting: Painting
    regions: Array
    truth: Array
    weights: Array
    def __init__(self, nodes: _Optional[int] = ..., classes: _Optional[int] = ..., edges: _Optional[_Union[Array, _Mapping]] = ..., first: _Optional[_Union[Array, _Mapping]] = ..., cell: _Optional[int] = ..., neighbours: _Optional[int] = ..., regions: _Optional[_Union[Array, _Mapping]] = ..., painting: _Optional[_Union[Painting, _Mapping]] = ..., truth: _Optional[_Union[Array, _Mapping]] = ..., weights: _Optional[_Union[Array, _Mapping]] = ..., loss: _Optional[_Union[Array, _Mapping]] = ..., cell_depth: _Optional[int] = ...) -> None: ...

class HostMessage(_message.Message):
    __slots__ = ["batch", "request", "room"]
    BATCH_FIELD_NUMBER: _ClassVar[int]
    REQUEST_FIELD_NUMBER: _ClassVar[int]
    ROOM_FIELD_NUMBER: _ClassVar[int]
    batch: Batch
    request: Request
    room: Array
    def __init__(self, request: _Optional[_Union[Request, _Mapping]] = ..., room: _Optional[_Union[Array, _Mapping]] = ..., batch: _Optional[_Union[Batch, _Mapping]] = ...) -> None: ...

class Option(_message.Message):
    __slots__ = ["auto", "choices", "default_json", "doc", "list", "max", "min", "name", "required", "type"]
    class Type(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = []
    AUTO_FIELD_NUMBER: _ClassVar[int]
    CHOICES_FIELD_NUMBER: _ClassVar[int]
    DEFAULT_JSON_FIELD_NUMBER: _ClassVar[int]
    DOC_FIELD_NUMBER: _ClassVar[int]
    LIST_FIELD_NUMBER: _ClassVar[int]
    MAX_FIELD_NUMBER: _ClassVar[int]
    MIN_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    REQUIRED_FIELD_NUMBER: _ClassVar[int]
    TYPE_BOOL: Option.Type
    TYPE_FIELD_NUMBER: _ClassVar[int]
    TYPE_FILE: Option.Type
    TYPE_FLOAT: Option.Type
    TYPE_FOLDER: Option.Type
    TYPE_INT: Option.Type
    TYPE_STRING: Option.Type
    TYPE_UNSPECIFIED: Option.Type
    auto: bool
    choices: _containers.RepeatedScalarFieldContainer[str]
    default_json: str
    doc: str
    list: bool
    max: float
    min: float
    name: str
    required: bool
    type: Option.Type
    def __init__(self, name: _Optional[str] = ..., doc: _Optional[str] = ..., type: _Optional[_Union[Option.Type, str]] = ..., list: bool = ..., default_json: _Optional[str] = ..., required: bool = ..., auto: bool = ..., min: _Optional[float] = ..., max: _Optional[float] = ..., choices: _Optional[_Iterable[str]] = ...) -> None: ...

class Painting(_message.Message):
    __slots__ = ["boxes", "depth", "height", "regions", "states", "stencils", "width"]
    BOXES_FIELD_NUMBER: _ClassVar[int]
    DEPTH_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_FIELD_NUMBER: _ClassVar[int]
    REGIONS_FIELD_NUMBER: _ClassVar[int]
    STATES_FIELD_NUMBER: _ClassVar[int]
    STENCILS_FIELD_NUMBER: _ClassVar[int]
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    boxes: Array
    depth: int
    height: int
    regions: int
    states: Array
    stencils: Array
    width: int
    def __init__(self, boxes: _Optional[_Union[Array, _Mapping]] = ..., states: _Optional[_Union[Array, _Mapping]] = ..., regions: _Optional[int] = ..., stencils: _Optional[_Union[Array, _Mapping]] = ..., width: _Optional[int] = ..., height: _Optional[int] = ..., depth: _Optional[int] = ...) -> None: ...

class Parameter(_message.Message):
    __slots__ = ["doc", "init", "list", "log", "max", "min", "name", "prior"]
    DOC_FIELD_NUMBER: _ClassVar[int]
    INIT_FIELD_NUMBER: _ClassVar[int]
    LIST_FIELD_NUMBER: _ClassVar[int]
    LOG_FIELD_NUMBER: _ClassVar[int]
    MAX_FIELD_NUMBER: _ClassVar[int]
    MIN_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    PRIOR_FIELD_NUMBER: _ClassVar[int]
    doc: str
    init: float
    list: bool
    log: bool
    max: float
    min: float
    name: str
    prior: bool
    def __init__(self, name: _Optional[str] = ..., doc: _Optional[str] = ..., list: bool = ..., init: _Optional[float] = ..., min: _Optional[float] = ..., max: _Optional[float] = ..., prior: bool = ..., log: bool = ...) -> None: ...

class PluginMessage(_message.Message):
    __slots__ = ["more", "need", "progress", "pull", "reply"]
    MORE_FIELD_NUMBER: _ClassVar[int]
    NEED_FIELD_NUMBER: _ClassVar[int]
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    PULL_FIELD_NUMBER: _ClassVar[int]
    REPLY_FIELD_NUMBER: _ClassVar[int]
    more: bool
    need: int
    progress: Progress
    pull: Pull
    reply: Reply
    def __init__(self, reply: _Optional[_Union[Reply, _Mapping]] = ..., need: _Optional[int] = ..., pull: _Optional[_Union[Pull, _Mapping]] = ..., more: bool = ..., progress: _Optional[_Union[Progress, _Mapping]] = ...) -> None: ...

class Progress(_message.Message):
    __slots__ = ["curve", "done", "total", "value"]
    CURVE_FIELD_NUMBER: _ClassVar[int]
    DONE_FIELD_NUMBER: _ClassVar[int]
    TOTAL_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    curve: str
    done: int
    total: int
    value: float
    def __init__(self, done: _Optional[int] = ..., total: _Optional[int] = ..., curve: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...

class Pull(_message.Message):
    __slots__ = ["crops", "exposure", "images", "masks_only", "orientations", "sampling", "seed", "validation", "views", "zoom"]
    CROPS_FIELD_NUMBER: _ClassVar[int]
    EXPOSURE_FIELD_NUMBER: _ClassVar[int]
    IMAGES_FIELD_NUMBER: _ClassVar[int]
    MASKS_ONLY_FIELD_NUMBER: _ClassVar[int]
    ORIENTATIONS_FIELD_NUMBER: _ClassVar[int]
    SAMPLING_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    VALIDATION_FIELD_NUMBER: _ClassVar[int]
    VIEWS_FIELD_NUMBER: _ClassVar[int]
    ZOOM_FIELD_NUMBER: _ClassVar[int]
    crops: Crops
    exposure: float
    images: int
    masks_only: bool
    orientations: int
    sampling: Sampling
    seed: int
    validation: bool
    views: int
    zoom: float
    def __init__(self, validation: bool = ..., images: _Optional[int] = ..., orientations: _Optional[int] = ..., views: _Optional[int] = ..., seed: _Optional[int] = ..., sampling: _Optional[_Union[Sampling, _Mapping]] = ..., masks_only: bool = ..., zoom: _Optional[float] = ..., exposure: _Optional[float] = ..., crops: _Optional[_Union[Crops, _Mapping]] = ...) -> None: ...

class Reply(_message.Message):
    __slots__ = ["failure", "fitted", "results", "stage_nanoseconds"]
    FAILURE_FIELD_NUMBER: _ClassVar[int]
    FITTED_FIELD_NUMBER: _ClassVar[int]
    RESULTS_FIELD_NUMBER: _ClassVar[int]
    STAGE_NANOSECONDS_FIELD_NUMBER: _ClassVar[int]
    failure: Failure
    fitted: Fitted
    results: _containers.RepeatedScalarFieldContainer[bytes]
    stage_nanoseconds: int
    def __init__(self, results: _Optional[_Iterable[bytes]] = ..., fitted: _Optional[_Union[Fitted, _Mapping]] = ..., stage_nanoseconds: _Optional[int] = ..., failure: _Optional[_Union[Failure, _Mapping]] = ...) -> None: ...

class Request(_message.Message):
    __slots__ = ["channels", "data", "examples", "input_gradients", "room", "stage", "threads", "want"]
    CHANNELS_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    EXAMPLES_FIELD_NUMBER: _ClassVar[int]
    INPUT_GRADIENTS_FIELD_NUMBER: _ClassVar[int]
    ROOM_FIELD_NUMBER: _ClassVar[int]
    STAGE_FIELD_NUMBER: _ClassVar[int]
    THREADS_FIELD_NUMBER: _ClassVar[int]
    WANT_FIELD_NUMBER: _ClassVar[int]
    channels: Channels
    data: Data
    examples: _containers.RepeatedScalarFieldContainer[bytes]
    input_gradients: _containers.RepeatedScalarFieldContainer[bool]
    room: Array
    stage: Stage
    threads: int
    want: Want
    def __init__(self, stage: _Optional[_Union[Stage, _Mapping]] = ..., threads: _Optional[int] = ..., room: _Optional[_Union[Array, _Mapping]] = ..., examples: _Optional[_Iterable[bytes]] = ..., want: _Optional[_Union[Want, str]] = ..., channels: _Optional[_Union[Channels, _Mapping]] = ..., input_gradients: _Optional[_Iterable[bool]] = ..., data: _Optional[_Union[Data, _Mapping]] = ...) -> None: ...

class Result(_message.Message):
    __slots__ = ["input_gradients", "output", "parameter_gradient", "term_gradients"]
    INPUT_GRADIENTS_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    PARAMETER_GRADIENT_FIELD_NUMBER: _ClassVar[int]
    TERM_GRADIENTS_FIELD_NUMBER: _ClassVar[int]
    input_gradients: _containers.RepeatedCompositeFieldContainer[Field]
    output: Value
    parameter_gradient: Array
    term_gradients: _containers.RepeatedCompositeFieldContainer[Term]
    def __init__(self, output: _Optional[_Union[Value, _Mapping]] = ..., parameter_gradient: _Optional[_Union[Array, _Mapping]] = ..., input_gradients: _Optional[_Iterable[_Union[Field, _Mapping]]] = ..., term_gradients: _Optional[_Iterable[_Union[Term, _Mapping]]] = ...) -> None: ...

class Samples(_message.Message):
    __slots__ = ["images", "labels", "total", "values"]
    IMAGES_FIELD_NUMBER: _ClassVar[int]
    LABELS_FIELD_NUMBER: _ClassVar[int]
    TOTAL_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    images: Array
    labels: Array
    total: int
    values: Array
    def __init__(self, values: _Optional[_Union[Array, _Mapping]] = ..., labels: _Optional[_Union[Array, _Mapping]] = ..., images: _Optional[_Union[Array, _Mapping]] = ..., total: _Optional[int] = ...) -> None: ...

class Sampling(_message.Message):
    __slots__ = ["balance", "count", "unlabelled"]
    BALANCE_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    UNLABELLED_FIELD_NUMBER: _ClassVar[int]
    balance: float
    count: int
    unlabelled: bool
    def __init__(self, count: _Optional[int] = ..., balance: _Optional[float] = ..., unlabelled: bool = ...) -> None: ...

class Sets(_message.Message):
    __slots__ = ["first", "nodes", "weights"]
    FIRST_FIELD_NUMBER: _ClassVar[int]
    NODES_FIELD_NUMBER: _ClassVar[int]
    WEIGHTS_FIELD_NUMBER: _ClassVar[int]
    first: Array
    nodes: Array
    weights: Array
    def __init__(self, first: _Optional[_Union[Array, _Mapping]] = ..., nodes: _Optional[_Union[Array, _Mapping]] = ..., weights: _Optional[_Union[Array, _Mapping]] = ...) -> None: ...

class Solution(_message.Message):
    __slots__ = ["bound", "converged", "edge_marginals", "energy", "iterations", "log_z", "marginals", "persistent", "states"]
    BOUND_FIELD_NUMBER: _ClassVar[int]
    CONVERGED_FIELD_NUMBER: _ClassVar[int]
    EDGE_MARGINALS_FIELD_NUMBER: _ClassVar[int]
    ENERGY_FIELD_NUMBER: _ClassVar[int]
    ITERATIONS_FIELD_NUMBER: _ClassVar[int]
    LOG_Z_FIELD_NUMBER: _ClassVar[int]
    MARGINALS_FIELD_NUMBER: _ClassVar[int]
    PERSISTENT_FIELD_NUMBER: _ClassVar[int]
    STATES_FIELD_NUMBER: _ClassVar[int]
    bound: float
    converged: bool
    edge_marginals: Array
    energy: float
    iterations: int
    log_z: float
    marginals: Array
    persistent: Array
    states: Array
    def __init__(self, states: _Optional[_Union[Array, _Mapping]] = ..., energy: _Optional[float] = ..., bound: _Optional[float] = ..., log_z: _Optional[float] = ..., marginals: _Optional[_Union[Array, _Mapping]] = ..., edge_marginals: _Optional[_Union[Array, _Mapping]] = ..., iterations: _Optional[int] = ..., converged: bool = ..., persistent: _Optional[_Union[Array, _Mapping]] = ...) -> None: ...

class Spacing(_message.Message):
    __slots__ = ["unit", "x", "y", "z"]
    UNIT_FIELD_NUMBER: _ClassVar[int]
    X_FIELD_NUMBER: _ClassVar[int]
    Y_FIELD_NUMBER: _ClassVar[int]
    Z_FIELD_NUMBER: _ClassVar[int]
    unit: str
    x: float
    y: float
    z: float
    def __init__(self, x: _Optional[float] = ..., y: _Optional[float] = ..., z: _Optional[float] = ..., unit: _Optional[str] = ...) -> None: ...

class Split(_message.Message):
    __slots__ = ["depth", "height", "images", "labelled", "pixels", "skipped", "spacing", "width"]
    DEPTH_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_FIELD_NUMBER: _ClassVar[int]
    IMAGES_FIELD_NUMBER: _ClassVar[int]
    LABELLED_FIELD_NUMBER: _ClassVar[int]
    PIXELS_FIELD_NUMBER: _ClassVar[int]
    SKIPPED_FIELD_NUMBER: _ClassVar[int]
    SPACING_FIELD_NUMBER: _ClassVar[int]
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    depth: int
    height: int
    images: int
    labelled: _containers.RepeatedScalarFieldContainer[int]
    pixels: int
    skipped: int
    spacing: Spacing
    width: int
    def __init__(self, images: _Optional[int] = ..., width: _Optional[int] = ..., height: _Optional[int] = ..., pixels: _Optional[int] = ..., labelled: _Optional[_Iterable[int]] = ..., depth: _Optional[int] = ..., spacing: _Optional[_Union[Spacing, _Mapping]] = ..., skipped: _Optional[int] = ...) -> None: ...

class Stage(_message.Message):
    __slots__ = ["blobs", "classes", "inputs", "key", "kind", "name", "options_json", "parameters", "state"]
    BLOBS_FIELD_NUMBER: _ClassVar[int]
    CLASSES_FIELD_NUMBER: _ClassVar[int]
    INPUTS_FIELD_NUMBER: _ClassVar[int]
    KEY_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_JSON_FIELD_NUMBER: _ClassVar[int]
    PARAMETERS_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    blobs: _containers.RepeatedCompositeFieldContainer[Blob]
    classes: _containers.RepeatedScalarFieldContainer[str]
    inputs: _containers.RepeatedCompositeFieldContainer[Field]
    key: int
    kind: Kind
    name: str
    options_json: str
    parameters: _containers.RepeatedCompositeFieldContainer[Values]
    state: Array
    def __init__(self, kind: _Optional[_Union[Kind, str]] = ..., name: _Optional[str] = ..., options_json: _Optional[str] = ..., state: _Optional[_Union[Array, _Mapping]] = ..., parameters: _Optional[_Iterable[_Union[Values, _Mapping]]] = ..., classes: _Optional[_Iterable[str]] = ..., key: _Optional[int] = ..., blobs: _Optional[_Iterable[_Union[Blob, _Mapping]]] = ..., inputs: _Optional[_Iterable[_Union[Field, _Mapping]]] = ...) -> None: ...

class StageInfo(_message.Message):
    __slots__ = ["backward", "doc", "fits", "kind", "name", "options", "parameters", "selects", "state_version", "traits"]
    BACKWARD_FIELD_NUMBER: _ClassVar[int]
    DOC_FIELD_NUMBER: _ClassVar[int]
    FITS_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    PARAMETERS_FIELD_NUMBER: _ClassVar[int]
    SELECTS_FIELD_NUMBER: _ClassVar[int]
    STATE_VERSION_FIELD_NUMBER: _ClassVar[int]
    TRAITS_FIELD_NUMBER: _ClassVar[int]
    backward: bool
    doc: str
    fits: bool
    kind: Kind
    name: str
    options: _containers.RepeatedCompositeFieldContainer[Option]
    parameters: _containers.RepeatedCompositeFieldContainer[Parameter]
    selects: bool
    state_version: int
    traits: Traits
    def __init__(self, kind: _Optional[_Union[Kind, str]] = ..., name: _Optional[str] = ..., doc: _Optional[str] = ..., options: _Optional[_Iterable[_Union[Option, _Mapping]]] = ..., parameters: _Optional[_Iterable[_Union[Parameter, _Mapping]]] = ..., fits: bool = ..., backward: bool = ..., selects: bool = ..., state_version: _Optional[int] = ..., traits: _Optional[_Union[Traits, _Mapping]] = ...) -> None: ...

class Term(_message.Message):
    __slots__ = ["dims", "form", "matrix", "points", "sets", "values"]
    DIMS_FIELD_NUMBER: _ClassVar[int]
    FORM_FIELD_NUMBER: _ClassVar[int]
    MATRIX_FIELD_NUMBER: _ClassVar[int]
    POINTS_FIELD_NUMBER: _ClassVar[int]
    SETS_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    dims: int
    form: Form
    matrix: Array
    points: Array
    sets: Sets
    values: Array
    def __init__(self, form: _Optional[_Union[Form, str]] = ..., values: _Optional[_Union[Array, _Mapping]] = ..., matrix: _Optional[_Union[Array, _Mapping]] = ..., points: _Optional[_Union[Array, _Mapping]] = ..., dims: _Optional[int] = ..., sets: _Optional[_Union[Sets, _Mapping]] = ...) -> None: ...

class Traits(_message.Message):
    __slots__ = ["accepts", "align", "align_z", "files", "fit_memory", "form", "max_inputs", "needs", "no_inputs", "node_area", "offers", "reach", "reach_z", "reads", "repels", "resident", "scratch", "state_size", "stored_view", "trained_elsewhere", "unsupervised", "volumes"]
    ACCEPTS_FIELD_NUMBER: _ClassVar[int]
    ALIGN_FIELD_NUMBER: _ClassVar[int]
    ALIGN_Z_FIELD_NUMBER: _ClassVar[int]
    FILES_FIELD_NUMBER: _ClassVar[int]
    FIT_MEMORY_FIELD_NUMBER: _ClassVar[int]
    FORM_FIELD_NUMBER: _ClassVar[int]
    MAX_INPUTS_FIELD_NUMBER: _ClassVar[int]
    NEEDS_FIELD_NUMBER: _ClassVar[int]
    NODE_AREA_FIELD_NUMBER: _ClassVar[int]
    NO_INPUTS_FIELD_NUMBER: _ClassVar[int]
    OFFERS_FIELD_NUMBER: _ClassVar[int]
    REACH_FIELD_NUMBER: _ClassVar[int]
    REACH_Z_FIELD_NUMBER: _ClassVar[int]
    READS_FIELD_NUMBER: _ClassVar[int]
    REPELS_FIELD_NUMBER: _ClassVar[int]
    RESIDENT_FIELD_NUMBER: _ClassVar[int]
    SCRATCH_FIELD_NUMBER: _ClassVar[int]
    STATE_SIZE_FIELD_NUMBER: _ClassVar[int]
    STORED_VIEW_FIELD_NUMBER: _ClassVar[int]
    TRAINED_ELSEWHERE_FIELD_NUMBER: _ClassVar[int]
    UNSUPERVISED_FIELD_NUMBER: _ClassVar[int]
    VOLUMES_FIELD_NUMBER: _ClassVar[int]
    accepts: _containers.RepeatedScalarFieldContainer[Form]
    align: int
    align_z: int
    files: _containers.RepeatedScalarFieldContainer[str]
    fit_memory: int
    form: Form
    max_inputs: int
    needs: _containers.RepeatedScalarFieldContainer[str]
    no_inputs: bool
    node_area: int
    offers: _containers.RepeatedScalarFieldContainer[str]
    reach: int
    reach_z: int
    reads: _containers.RepeatedCompositeFieldContainer[Channels]
    repels: str
    resident: int
    scratch: float
    state_size: int
    stored_view: bool
    trained_elsewhere: bool
    unsupervised: bool
    volumes: bool
    def __init__(self, no_inputs: bool = ..., max_inputs: _Optional[int] = ..., reads: _Optional[_Iterable[_Union[Channels, _Mapping]]] = ..., reach: _Optional[int] = ..., reach_z: _Optional[int] = ..., volumes: bool = ..., align: _Optional[int] = ..., align_z: _Optional[int] = ..., scratch: _Optional[float] = ..., fit_memory: _Optional[int] = ..., state_size: _Optional[int] = ..., resident: _Optional[int] = ..., files: _Optional[_Iterable[str]] = ..., stored_view: bool = ..., needs: _Optional[_Iterable[str]] = ..., unsupervised: bool = ..., trained_elsewhere: bool = ..., offers: _Optional[_Iterable[str]] = ..., node_area: _Optional[int] = ..., form: _Optional[_Union[Form, str]] = ..., repels: _Optional[str] = ..., accepts: _Optional[_Iterable[_Union[Form, str]]] = ...) -> None: ...

class Value(_message.Message):
    __slots__ = ["field", "graph", "solution", "term"]
    FIELD_FIELD_NUMBER: _ClassVar[int]
    GRAPH_FIELD_NUMBER: _ClassVar[int]
    SOLUTION_FIELD_NUMBER: _ClassVar[int]
    TERM_FIELD_NUMBER: _ClassVar[int]
    field: Field
    graph: Graph
    solution: Solution
    term: Term
    def __init__(self, field: _Optional[_Union[Field, _Mapping]] = ..., graph: _Optional[_Union[Graph, _Mapping]] = ..., term: _Optional[_Union[Term, _Mapping]] = ..., solution: _Optional[_Union[Solution, _Mapping]] = ...) -> None: ...

class Values(_message.Message):
    __slots__ = ["max", "min", "values"]
    MAX_FIELD_NUMBER: _ClassVar[int]
    MIN_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    max: float
    min: float
    values: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, values: _Optional[_Iterable[float]] = ..., min: _Optional[float] = ..., max: _Optional[float] = ...) -> None: ...

class Kind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []

class Form(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []

class Want(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []

class Effort(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []
