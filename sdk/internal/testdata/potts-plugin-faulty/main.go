// Command potts-plugin-faulty misbehaves on request: as it starts, if the
// variable FAULT says so, and in a call, by its stage's option.
package main

import (
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/internal/serve"
	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/protocol/link"
	"github.com/potts/potts/sdk/raster"
)

// faulty multiplies its input by the number of training images.
type faulty struct {
	Fault  string
	Victim string     // the example to misbehave on; all if empty
	Notes  sdk.Folder // where it leaves signs for the test

	Images int `state:""`
}

// remembered is state that a restart loses.
var remembered float32

func (f *faulty) Fit(_ *sdk.Call, data *sdk.Data) error {
	remembered = 1
	return data.Train.Examples(sdk.Pass{}, func(batch []sdk.Example) error {
		f.Images += len(batch)
		if f.Fault == "killed once" {
			f.dieOnce("fit")
		}
		return nil
	})
}

func (f *faulty) Extract(c *sdk.Call, in []raster.Field) (raster.Field, error) {
	out := c.NewField(in[0].Lattice, in[0].Channels)
	for i, v := range in[0].Data {
		out.Data[i] = v * float32(f.Images)
	}
	if f.Victim == "" || f.Victim == c.Name {
		f.misbehave(&out)
	}
	return out, nil
}

func (f *faulty) misbehave(out *raster.Field) {
	if f.Fault != "" {
		fmt.Println("about to misbehave")
	}
	switch f.Fault {
	case "panic":
		panic("out of cheese")
	case "crash":
		go panic("out of cheese")
		time.Sleep(time.Hour)
	case "exit":
		os.Exit(3)
	case "killed once":
		f.dieOnce("forward")
	case "spin":
		f.note("busy", os.Getpid())
		for { //nolint:staticcheck // it is meant to spin
		}
	case "child":
		child := exec.Command("sleep", "3600")
		if err := child.Start(); err != nil {
			panic(err)
		}
		f.note("child", child.Process.Pid)
		f.note("busy", os.Getpid())
		time.Sleep(time.Hour)
	case "flood":
		flood()
	case "flood and exit":
		flood()
		fmt.Fprintln(os.Stderr, "\x1b[2Jlast words")
		os.Exit(3)
	case "nan":
		out.Data[0] = float32(math.NaN())
	case "shape":
		out.Data = out.Data[1:]
	case "forgetful":
		out.Data[0] += remembered
	}
}

// stuckWithChild never gets as far as serving. It starts a child once the folder HOST_NOTES has a note "go".
func stuckWithChild() {
	f := faulty{Notes: sdk.Folder(os.Getenv("HOST_NOTES"))}
	f.note("busy", os.Getpid())
	for {
		if _, err := os.Stat(filepath.Join(string(f.Notes), "go")); err == nil {
			break
		}
		time.Sleep(10 * time.Millisecond)
	}
	child := exec.Command(os.Args[0])
	child.Env = append(os.Environ(), "FAULT=sleep")
	if err := child.Start(); err != nil {
		panic(err)
	}
	f.note("child", child.Process.Pid)
	time.Sleep(time.Hour)
}

func flood() {
	noise := strings.Repeat("noise ", 1<<17)
	for range 20 {
		fmt.Print(noise)
		fmt.Fprintln(os.Stderr, noise)
	}
}

func (f *faulty) note(name string, pid int) {
	if f.Notes != "" {
		_ = os.WriteFile(filepath.Join(string(f.Notes), name), fmt.Append(nil, pid), 0o600)
	}
}

func (f *faulty) dieOnce(occasion string) {
	if _, err := os.Stat(filepath.Join(string(f.Notes), occasion)); err == nil {
		return
	}
	f.note(occasion, os.Getpid())
	self, _ := os.FindProcess(os.Getpid())
	_ = self.Kill()
	time.Sleep(time.Hour)
}

// forger does what the SDK never would: it changes the reply on its way out.
type forger struct{ protocol.StagesServer }

type stream = grpc.BidiStreamingServer[protocol.HostMessage, protocol.PluginMessage]

func (f forger) Forward(s stream) error { return f.StagesServer.Forward(&forged{stream: s}) }

type forged struct {
	stream
	request *protocol.Request
}

func (f *forged) Recv() (*protocol.HostMessage, error) {
	message, err := f.stream.Recv()
	if f.request == nil {
		f.request = message.GetRequest()
	}
	return message, err
}

func (f *forged) Send(message *protocol.PluginMessage) error {
	if results := message.GetReply().GetResults(); len(results) > 0 {
		last := len(results) - 1
		var (
			example protocol.Example
			result  protocol.Result
		)
		if err := errors.Join(proto.Unmarshal(f.request.Examples[last], &example), proto.Unmarshal(results[last], &result)); err != nil {
			return err
		}
		switch data, options := result.Output.Field.Data, f.request.Stage.OptionsJson; {
		case strings.Contains(options, "wild handle"):
			data.Offset = math.MaxUint64 - 63
		case strings.Contains(options, "unbacked handle"):
			data.Offset += 1 << 27
		case strings.Contains(options, "foreign handle"):
			data.Offset = example.Inputs[0].Data.Offset
		case strings.Contains(options, "no output"):
			result.Output = nil
		case strings.Contains(options, "greed"):
			message = &protocol.PluginMessage{Message: &protocol.PluginMessage_Need{Need: math.MaxUint64}}
		case strings.Contains(options, "out of turn"):
			message = &protocol.PluginMessage{Message: &protocol.PluginMessage_More{More: true}}
		}
		results[last], _ = proto.Marshal(&result) // it was just unmarshalled
	}
	return f.stream.Send(message)
}

func main() {
	stages := []sdk.Stage{sdk.Features[faulty]("faulty")}
	switch os.Getenv("FAULT") {
	case "chatter":
		fmt.Print("hello\n1|2|3|4\nloading 1")
	case "version":
		link.Handshake.ProtocolVersion = 1
	case "exit":
		fmt.Fprint(os.Stderr, "no licence")
		os.Exit(2)
	case "sleep":
		fmt.Println("waiting for ever")
		time.Sleep(time.Hour)
	case "stuck with a child":
		stuckWithChild()
	case "twins":
		stages = append(stages, stages[0])
	}
	err := serve.Run(func(memory []byte) (protocol.StagesServer, error) {
		server, err := sdk.NewServer(memory, stages...)
		return forger{server}, err
	})
	if err != nil {
		panic(err)
	}
}
