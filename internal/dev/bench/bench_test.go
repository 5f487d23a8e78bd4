package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net/http"
	"os"
	"runtime"
	"strings"
	"testing"
)

// TestMain lets the test binary stand in for a bridge.
func TestMain(m *testing.M) {
	if len(os.Args) == 4 && os.Args[1] == "relay" {
		relay(os.Args[2], os.Args[3])
		return
	}
	m.Run()
}

// relay is the least of bridges. With a fault, it loses text or answers twice.
func relay(endpoint, fault string) {
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		request, _ := http.NewRequest(http.MethodPost, endpoint, strings.NewReader(lines.Text()))
		request.Header.Set("Authorization", "Bearer "+os.Getenv("CLARKCANT_TOKEN"))
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return
		}
		answer, _ := io.ReadAll(response.Body)
		response.Body.Close()
		switch {
		case fault == "loses":
			answer = bytes.ReplaceAll(answer, []byte("compared it with last week's plan"), nil)
		case fault == "doubles" && bytes.Contains(answer, []byte(replyMark)):
			answer = bytes.Repeat(answer, 2)
		}
		fmt.Printf("%s\n", answer) // Like some real bridges, it leaves blank lines.
	}
}

func TestMeasuresSoundBridgesAndRejectsFaultyOnes(t *testing.T) {
	figures := "calls,cpu,delay,large-delay,launch"
	if runtime.GOOS == "linux" {
		figures += ",peak-memory,idle-memory"
	}
	o, err := parseOptions([]string{"-rounds=1", "-duration=10ms", "-large-size=100000", "-batch=4", "-figures=" + figures, "any=any"}, t.Output())
	if err != nil {
		t.Fatal(err)
	}
	o.bridges = nil
	for _, fault := range []string{"sound", "loses", "doubles"} {
		o.bridges = append(o.bridges, bridge{fault, []string{os.Args[0], "relay", "{mcp}", fault}})
	}

	var report strings.Builder
	failures := fmt.Sprint(run(o, &report, io.Discard))
	for _, want := range []string{"loses, calls: an answer of", "doubles, calls: no call with id"} {
		if !strings.Contains(failures, want) {
			t.Errorf("no %q among the failures:\n%s", want, failures)
		}
	}
	if strings.Contains(failures, "sound") || strings.Contains(report.String(), "Inf") || strings.Count(report.String(), "\n  sound  ") != len(o.figures) {
		t.Errorf("the sound bridge lacks a figure:\n%s%s", &report, failures)
	}
}

func TestComparisonPicksThePeerByRank(t *testing.T) {
	for f, want := range map[figure]string{
		{name: "low"}:                        "0.50x the best peer, b",
		{name: "second", rank: 1}:            "0.25x the second best peer, d",
		{name: "high", higherIsBetter: true}: "0.10x the best peer, c",
	} {
		r := results{{f.name, "a"}: {9, 1, 0}, {f.name, "b"}: {1, 3}, {f.name, "c"}: {10}, {f.name, "d"}: {4}}
		if got := comparison(f, []bridge{{name: "a"}, {name: "b"}, {name: "c"}, {name: "d"}, {name: "failed"}}, r); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
