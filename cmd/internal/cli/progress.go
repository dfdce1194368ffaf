package cli

import (
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"
)

// progress shows tasks on standard error: as bars on a terminal, and elsewhere
// as an occasional line, so that a log shows a long run to be alive.
type progress struct {
	mu       sync.Mutex
	terminal bool
	screen   *mpb.Progress // nil while no bar is showing
	bars     map[string]*mpb.Bar
	lastLine time.Time
}

const logEvery = 10 * time.Second

func newProgress() *progress {
	return &progress{terminal: term.IsTerminal(int(os.Stderr.Fd())), bars: map[string]*mpb.Bar{}, lastLine: time.Now()}
}

func (p *progress) update(task string, done, total int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch bar := p.bars[task]; {
	case !p.terminal:
		if done < total && time.Since(p.lastLine) > logEvery {
			p.lastLine = time.Now()
			fmt.Fprintf(os.Stderr, "%s: %d of %d\n", task, done, total)
		}
	case done >= total:
		p.remove(task)
	default:
		if bar == nil {
			bar = p.add(task)
		}
		bar.SetTotal(int64(total), false)
		bar.SetCurrent(int64(done))
	}
}

func (p *progress) add(task string) *mpb.Bar {
	if p.screen == nil {
		p.screen = mpb.New(mpb.WithOutput(os.Stderr), mpb.WithWidth(40))
	}
	p.bars[task] = p.screen.AddBar(0,
		mpb.PrependDecorators(decor.Name(task, decor.WC{W: 24, C: decor.DindentRight | decor.DextraSpace})),
		mpb.AppendDecorators(decor.CountersNoUnit("%d/%d  "), decor.Elapsed(decor.ET_STYLE_GO)))
	return p.bars[task]
}

// remove erases a bar. With the last one it frees the screen for other output.
func (p *progress) remove(task string) {
	if bar := p.bars[task]; bar != nil {
		bar.Abort(true)
		delete(p.bars, task)
	}
	if len(p.bars) == 0 && p.screen != nil {
		p.screen.Wait()
		p.screen = nil
	}
}

func (p *progress) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for task := range p.bars {
		p.remove(task)
	}
}
