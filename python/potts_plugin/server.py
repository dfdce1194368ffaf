"""The protocol's calls, and the life of the process."""

import copy
import functools
import io
import json
import mmap
import os
import shutil
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

import grpc
import numpy as np

from . import potts_pb2 as pb
from .call import Call
from .codec import Codec
from .conversation import Conversation, view
from .sources import sources
from .stage import Setup, Stage, declared_parameters, derived_options, describe
from .values import Gradient

_PROTOCOL = 2
_KEPT_STAGES = 16
_MOST_CALLS = 1024  # ample, because a Fit may wait for data that this same plugin computes


class _Service:
    def __init__(self, memory: mmap.mmap, stages: tuple[type[Stage], ...]) -> None:
        self.memory = memory
        self.stages = {(stage.kind, stage.name): stage for stage in stages}
        self.load_fitted = functools.lru_cache(_KEPT_STAGES)(self.read_fitted)

    def load(self, message: pb.Stage) -> Stage:
        if not message.HasField("state"):
            return _with_parameters(self.create(message), message)
        lasting = copy.copy(message)  # it holds the stage's key, under which only the parameters change
        lasting.ClearField("parameters")
        return _with_parameters(self.load_fitted(lasting.SerializeToString()), message)

    def create(self, message: pb.Stage) -> Stage:
        files = {blob.option: view(self.memory, blob.files[0], np.uint8).tobytes() for blob in message.blobs}
        return self.stages[message.kind, message.name](**json.loads(message.options_json or "{}"), **files)

    def read_fitted(self, encoded: bytes) -> Stage:
        message = pb.Stage.FromString(encoded)
        stage = self.create(message)
        if message.state.length > 0:
            try:
                saved = np.load(io.BytesIO(view(self.memory, message.state, np.uint8).tobytes()), allow_pickle=False)
                stage.load(dict(saved))
            except Exception as cause:  # load also opens the options' files and imports modules, even in training
                advice = "if the plugin has changed since the model was trained, train it again"
                raise ValueError(f"it cannot be loaded ({cause!r}); {advice}") from cause
        return stage

    def describe(self, request: pb.DescribeRequest, context: grpc.ServicerContext) -> pb.Description:
        data = request.data if request.HasField("data") else None
        if request.forget:
            self.load_fitted.cache_clear()  # those still in use are read again
        try:
            if not request.HasField("stage"):
                return pb.Description(stages=[describe(stage) for stage in self.stages.values()], sources=sources())
            return pb.Description(traits=self.load(request.stage).traits(_setup(request.stage, data)))
        except Exception as error:
            context.abort(grpc.StatusCode.INVALID_ARGUMENT, str(error))
            raise

    def fit(self, host: Conversation, reply: pb.Reply) -> None:
        request, saved = host.request, io.BytesIO()
        stage = _with_parameters(self.create(request.stage), request.stage)
        host.volumes = stage.traits(_setup(request.stage, request.data)).volumes
        state = stage.fit(Call(len(request.stage.classes), request.threads, request.data.seed, host)) or {}
        for name in declared_parameters(stage):
            reply.fitted.parameters.add(values=np.asarray(getattr(stage, name), np.float64).ravel().tolist())
        if derived := derived_options(stage):
            reply.fitted.options_json = json.dumps(json.loads(request.stage.options_json or "{}") | derived)
        if objects := [name for name, array in state.items() if np.asarray(array).dtype.hasobject]:
            raise TypeError(f"state must be arrays of numbers or text, and these are not: {objects}")
        np.savez(saved, **state)  # type: ignore[arg-type]
        reply.fitted.state.CopyFrom(host.send(np.frombuffer(saved.getvalue(), np.uint8), np.uint8))

    def each_example(self, host: Conversation) -> Iterator[tuple[Stage, Call, Codec]]:
        request = host.request
        stage = self.load(request.stage)
        host.volumes = stage.traits(_setup(request.stage, None)).volumes
        for example in map(pb.Example.FromString, request.examples):
            if not host.active():
                return
            call = Call(len(request.stage.classes), request.threads, example.seed, host, example.frame)
            if example.HasField("valid"):
                call.valid = host.pixels(example.valid, example.frame) != 0
            yield stage, call, Codec(host, example)

    def forward(self, host: Conversation, reply: pb.Reply) -> None:
        for stage, call, codec in self.each_example(host):
            output = codec.output(stage._output(call, codec.example()))
            reply.results.append(pb.Result(output=output).SerializeToString())

    def backward(self, host: Conversation, reply: pb.Reply) -> None:
        for stage, call, codec in self.each_example(host):
            result = _send_gradient(stage, stage._gradient(call, codec.example()), codec)
            reply.results.append(result.SerializeToString())

    def handler(self, answer: Callable[[Conversation, pb.Reply], None]) -> grpc.RpcMethodHandler:
        """gRPC wants a generator, and a stage wants to call the host, so the stage gets a thread."""

        def converse(incoming: Iterator[pb.HostMessage], context: grpc.ServicerContext) -> Iterator[pb.PluginMessage]:
            host = Conversation(self.memory, incoming, context.is_active)
            threading.Thread(target=_reply, args=(host, answer), daemon=True).start()
            while not (message := host.outgoing.get()).HasField("reply"):
                yield message
            yield message

        return grpc.stream_stream_rpc_method_handler(
            converse, pb.HostMessage.FromString, pb.PluginMessage.SerializeToString
        )


def _with_parameters(stage: Stage, message: pb.Stage) -> Stage:
    """Calls that share a stage may differ in its parameters, so each gets a shallow copy."""
    for (name, declared), sent in zip(declared_parameters(stage).items(), message.parameters, strict=False):
        stage = copy.copy(stage)
        setattr(stage, name, np.array(sent.values) if declared.list else sent.values[0])
    return stage


def _send_gradient(stage: Stage, gradient: Gradient, codec: Codec) -> pb.Result:
    names, host = list(declared_parameters(stage)), codec.host
    if set(gradient.parameters) != set(names):
        raise ValueError(f"backward gave gradients for {list(gradient.parameters)}, but the parameters are {names}")
    end_to_end = np.concatenate([[], *(np.ravel(gradient.parameters[name]) for name in names)])
    result = pb.Result(parameter_gradient=host.send(end_to_end, np.float64))
    for i, (field, wanted) in enumerate(zip(codec.message.inputs, host.request.input_gradients, strict=False)):
        sent = result.input_gradients.add(cell=field.cell, cell_depth=field.cell_depth, channels=field.channels)
        if wanted:
            if i >= len(gradient.inputs) or gradient.inputs[i] is None:
                raise ValueError(f"backward gave no gradient for input {i}, which call.input_gradients asks for")
            sent.data.CopyFrom(host.send(np.asarray(gradient.inputs[i]), np.float32))
    for term in gradient.terms:
        codec.send(term, result.term_gradients.add())
    return result


def _setup(stage: pb.Stage, data: pb.Data | None) -> Setup:
    return Setup(len(stage.classes), stage.inputs, data)


def _reply(host: Conversation, answer: Callable[[Conversation, pb.Reply], None]) -> None:
    start, reply = time.monotonic_ns(), pb.Reply()
    try:
        answer(host, reply)
    except BaseException:  # noqa: BLE001 - even after sys.exit, the host is owed a reply
        example = len(reply.results) if host.request.examples else -1
        reply = pb.Reply(failure=pb.Failure(message=traceback.format_exc().rstrip(), example=example))
    reply.stage_nanoseconds = time.monotonic_ns() - start - host.waited
    host.outgoing.put(pb.PluginMessage(reply=reply))


def serve(*stages: type[Stage]) -> None:
    """Offer the stages to the host that started this script, until that host ends."""
    if os.environ.get("POTTS_PLUGIN") != "stages":
        sys.exit("this is a plugin, which potts starts itself: name its folder with --plugins")
    descriptor, size = map(int, os.environ["POTTS_MEMORY"].split(":"))
    service = _Service(mmap.mmap(descriptor, size), stages)
    methods = {
        "Describe": grpc.unary_unary_rpc_method_handler(
            service.describe, pb.DescribeRequest.FromString, pb.Description.SerializeToString
        ),
        "Fit": service.handler(service.fit),
        "Forward": service.handler(service.forward),
        "Backward": service.handler(service.backward),
    }
    server = grpc.server(
        ThreadPoolExecutor(_MOST_CALLS),
        [grpc.method_handlers_generic_handler("potts.v2.Stages", methods)],
        options=[("grpc.max_receive_message_length", -1)],
    )
    folder = os.environ["PLUGIN_UNIX_SOCKET_DIR"]
    socket = os.path.join(folder, "plugin")
    os.mkdir(folder, 0o700)
    try:
        server.add_insecure_port("unix:" + socket)
        server.start()
        sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
        print(f"1|{_PROTOCOL}|unix|{socket}|grpc")
        sys.stdin.buffer.read()  # the lifeline, which ends when the host does
    except Exception:  # noqa: BLE001 - the exit below would hide it
        traceback.print_exc()
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        if os.getpgrp() == os.getpid():  # then the group is this process and those it started
            os.killpg(0, signal.SIGKILL)
        os._exit(0)
