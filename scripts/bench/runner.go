package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/embedbench/embedbench/internal/evidence"
	"github.com/embedbench/embedbench/internal/system"
)

// A comparison is one run of embedbench with the same engine on both sides.
type comparison struct {
	Verdict evidence.Status
	Cells   []evidence.Cell

	took                    time.Duration
	runnerShare, runnerPeak float64
}

func (b *bench) compare(seed int, flags ...string) (c comparison) {
	var out, complaints bytes.Buffer
	cmd := exec.Command(filepath.Join(b.dir, "embedbench"), append([]string{
		"compare", "--candidate=v1.1.2", "--reference=v1.1.2", "--suite=core", "--format=json", fmt.Sprint("--seed=", seed),
	}, flags...)...)
	cmd.Stdout, cmd.Stderr = &out, &complaints
	start, ended := time.Now(), make(chan struct{})
	check(cmd.Start())
	go func() {
		_ = cmd.Wait() // The verdict is in the output.
		close(ended)
	}()

	// What the system reports of an ended process includes its children.
	var own time.Duration
	for ticks := time.Tick(200 * time.Millisecond); c.took == 0; {
		select {
		case <-ticks:
			own, c.runnerPeak = max(own, ownCPU(cmd.Process.Pid)), max(c.runnerPeak, float64(system.ResidentMemory(cmd.Process.Pid)))
		case <-ended:
			c.took = time.Since(start)
		}
	}
	c.runnerShare = float64(own) / float64(cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime())
	if err := json.Unmarshal(out.Bytes(), &c); err != nil {
		log.Panic(complaints.String())
	}
	return c
}

func ownCPU(pid int) (total time.Duration) {
	const userTicks, systemTicks, tick = 13, 14, 10 * time.Millisecond
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if fields := strings.Fields(string(text)); len(fields) > systemTicks {
		for _, field := range fields[userTicks : systemTicks+1] {
			ticks, _ := strconv.Atoi(field)
			total += time.Duration(ticks) * tick
		}
	}
	return total
}
