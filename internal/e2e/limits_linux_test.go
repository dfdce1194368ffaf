package e2e

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"testing"
)

// solvePair is the smallest job that starts a plugin.
const solvePair = "solve pair.uai --solver icm"

func newLimitedUser(t *testing.T) user {
	u := newUser(t, "count=4,width=48,height=32")
	u.write("pair.uai", []byte("MARKOV 2 2 2 1 2 0 1 4 1 2 2 1"))
	return u
}

// after is potts as a shell runs it after a setting, such as a limit.
func (u user) after(setting, args string) *exec.Cmd {
	potts := u.command()
	shell := exec.Command("sh", "-c", setting+`; exec "$0" `+args, potts.Path)
	shell.Dir, shell.Env = potts.Dir, potts.Env
	return shell
}

// refusal returns the one line with which a command fails.
func (u user) refusal(command *exec.Cmd, phrases ...string) string {
	u.Helper()
	output, err := command.CombinedOutput()
	if command.ProcessState.ExitCode() != 1 || strings.Count(string(output), "\n") != 1 {
		u.Fatalf("want one line and status 1, got %v:\n%s", err, output)
	}
	u.says(string(output), phrases...)
	return string(output)
}

func TestALowLimitIsNamedWithOneThatWorks(t *testing.T) {
	u := newLimitedUser(t)
	for flag, low := range map[string]string{"-n": "16", "-v": "4000000"} {
		args := solvePair + " --threads 1 --memory 3GB"
		line := u.refusal(u.after("ulimit "+flag+" "+low, args), "ulimit "+flag+" is "+low)
		advised := regexp.MustCompile(`raise it to (\d+)`).FindStringSubmatch(line)[1]
		if output, err := u.after("ulimit "+flag+" "+advised, args).CombinedOutput(); err != nil {
			t.Errorf("under ulimit %s %s: %v\n%s", flag, advised, err, output)
		}
	}
}

func TestTheDefaultBudgetShrinksToFitTheAddressSpace(t *testing.T) {
	u := newLimitedUser(t)
	output, err := u.after("ulimit -v 4000000", "run drf --threads 2 --data "+data).CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	u.says(string(output), "leaves room for --memory", "mean IoU")
}

func TestALowLimitOnThreadsIsNamed(t *testing.T) {
	u := newLimitedUser(t)
	if _, err := exec.LookPath("prlimit"); err != nil {
		t.Skip("needs prlimit")
	}
	// Root is exempt, and any other user's own threads would count.
	const unusedID = 54321
	command := exec.Command("prlimit", "--nproc=30", u.command().Path, "run")
	command.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: unusedID, Gid: unusedID}}
	probe := exec.Command(u.command().Path, "--help")
	probe.SysProcAttr = command.SysProcAttr
	if os.Getuid() != 0 || probe.Run() != nil {
		t.Skip("needs to run potts as another user")
	}
	u.refusal(command, "ulimit -u is 30", "raise it to")
}

func TestABadTemporaryFolderIsNamed(t *testing.T) {
	u := newLimitedUser(t)
	for range 2 { // the second time, potts knows its plugins and starts one only when it is needed
		for _, folder := range []string{"missing", "pair.uai"} {
			u.refusal(u.after("export TMPDIR="+folder, solvePair), folder, "set TMPDIR")
		}
		long := strings.Repeat("long", 40)
		if output, err := u.after("mkdir -p "+long+`; export TMPDIR="$PWD"/`+long, solvePair).CombinedOutput(); err != nil {
			t.Fatalf("with a long TMPDIR: %v\n%s", err, output)
		}
	}
}

func TestAPluginThatDiesOfALimitGivesNoDump(t *testing.T) {
	u := newLimitedUser(t)
	u.write("plugins/potts-plugin-greedy", []byte("#!/bin/sh\necho 'fatal error: out of memory'; seq 100; exit 2\n"))
	u.refusal(u.after("ulimit -v 20000000", solvePair+" --threads 2 --plugins plugins"), "ulimit -v is 20000000")
}

func TestAPluginOfVersion1IsToBeRebuilt(t *testing.T) {
	u := newLimitedUser(t)
	u.write("plugins/potts-plugin-old", []byte("#!/bin/sh\necho '1|1|unix|socket|grpc'; cat\n"))
	u.write("old.yaml", []byte("version: 1\nfeatures:\n  a: {use: ancient}\nclassifiers:\n  b: {use: antique}\n"))
	for _, args := range []string{"run old.yaml --plugins plugins --data " + data, "plugin test plugins/potts-plugin-old"} {
		u.refusal(u.after("true", args), "potts-plugin-old", "built for version 1", "rebuild it")
	}
}
