package maxflow

import (
	"fmt"
	"os"
	"strconv"
	"time"
)

func Env(n string, d int) int {
	if v, err := strconv.Atoi(os.Getenv(n)); err == nil {
		return v
	}
	return d
}
func sched(n string) (s []uint) {
	for _, c := range os.Getenv(n) {
		s = append(s, uint(c-'0'))
	}
	return
}

var firstShifts, laterShifts = sched("F"), sched("L")
var Rounds, CoarseRounds, SpanRounds, Widen, LongPath, Gather, All, stripNodes = Env("R", 8), Env("CR", 4), Env("SR", 2), Env("W", 4), Env("LP", 6), Env("G", 2), Env("ALL", 0), Env("SN", 2048)
var X = Env("X", 1)
var Work int
var TApproach, TFinish time.Duration

func Report(n int) {
	fmt.Printf(" [sweeps %5.1f approach %6.1f finish %6.1f]", float64(Work*16)/float64(n), TApproach.Seconds()*1e3, TFinish.Seconds()*1e3)
}
