"""The protocol's calls, and the life of the process."""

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
from .call import Call, Conversation, view
from .stage import Setup, Stage, derived_options, describe

_PROTOCOL = 2
_KEPT_STAGES = 16
_MOST_CALLS = 1024  # ample, because a Fit may wait for data that this same plugin computes


class _Service:
    def __init__(self, memory: mmap.mmap, stages: tuple[type[Stage], ...]) -> None:
        self.memory = memory
        self.stages = {(stage.kind, stage.name): stage for stage in stages}
        self.load_fitted = functools.lru_cache(_KEPT_STAGES)(self.read_fitted)

    def load(self, message: pb.Stage) -> Stage:
        if message.HasField("state"):
            return self.load_fitted(message.SerializeToString())  # the message holds the stage's key
        return self.create(message)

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
            except Exception as cause:
                raise ValueError(f"it cannot read its saved state ({cause!r}); train the model again") from cause
        return stage

    def describe(self, request: pb.DescribeRequest, context: grpc.ServicerContext) -> pb.Description:
        if not request.HasField("stage"):
            return pb.Description(stages=[describe(stage) for stage in self.stages.values()])
        data = request.data if request.HasField("data") else None
        try:
            return pb.Description(traits=self.load(request.stage).traits(_setup(request.stage, data)))
        except Exception as error:
            context.abort(grpc.StatusCode.INVALID_ARGUMENT, str(error))
            raise

    def fit(self, host: Conversation, reply: pb.Reply) -> None:
        request, saved = host.request, io.BytesIO()
        stage = self.create(request.stage)
        host.volumes = stage.traits(_setup(request.stage, request.data)).volumes
        state = stage.fit(Call(len(request.stage.classes), request.threads, request.data.seed, host))
        if derived := derived_options(stage):
            reply.fitted.options_json = json.dumps(json.loads(request.stage.options_json or "{}") | derived)
        if objects := [name for name, array in state.items() if np.asarray(array).dtype.hasobject]:
            raise TypeError(f"state must be arrays of numbers or text, and these are not: {objects}")
        np.savez(saved, **state)  # type: ignore[arg-type]
        reply.fitted.state.CopyFrom(host.send(np.frombuffer(saved.getvalue(), np.uint8), np.uint8))

    def forward(self, host: Conversation, reply: pb.Reply) -> None:
        request = host.request
        stage = self.load(request.stage)
        host.volumes = stage.traits(_setup(request.stage, None)).volumes
        for example in request.examples:
            if not host.active():
                return
            call = Call(len(request.stage.classes), request.threads, example.seed, host, example.frame)
            if example.HasField("valid"):
                call.valid = host.pixels(example.valid, example.frame) != 0
            out = stage.compute(call, host.inputs(example))
            field = pb.Field(cell=out.cell, channels=out.data.shape[-1], data=host.send(out.data, np.float32))
            if out.cell_depth != 1:
                field.cell_depth = out.cell_depth
            reply.results.add(output=pb.Value(field=field))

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
