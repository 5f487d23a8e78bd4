package main

import (
	"slices"
	"time"
)

// figure is one line of the comparison.
type figure struct {
	name, title    string
	higherIsBetter bool
	// rank is the peer to compare with: 0 is the best, 1 the second best.
	rank int
}

// trial is one way of running a bridge. It yields a value for each of its figures.
type trial struct {
	figures []figure
	large   bool
	// remote puts a slow network before the server. The bridges mostly wait then, so they run side by side.
	remote  bool
	measure func(bridge, *server) ([]float64, error)
}

var trials = []trial{
	{measure: measureLoad, figures: []figure{
		{name: "calls", title: "Calls a second", higherIsBetter: true},
		{name: "cpu", title: "CPU time a call, µs"},
	}},
	{measure: measureDelay, figures: []figure{{name: "delay", title: "Delay added to one call, µs"}}},
	{measure: measureLarge, large: true, figures: []figure{
		{name: "large-delay", title: "Delay added to a large answer, ms", rank: 1},
		{name: "peak-memory", title: "Peak memory with large answers, MB"},
	}},
	{measure: measureRemote, remote: true, figures: []figure{
		{name: "remote", title: "A call every 2 s over https at a 100 ms round trip, ms"},
	}},
	{measure: measureLaunch, figures: []figure{{name: "launch", title: "Launch to the initialize answer, ms"}}},
	{measure: measureIdle, figures: []figure{
		{name: "idle-memory", title: "Idle memory, MB"},
		{name: "private-memory", title: "Idle memory that a second copy does not share, MB"},
	}},
	{measure: measureReading, figures: []figure{
		{name: "characters", title: "Characters that a model reads"},
		{name: "text-characters", title: "The same, if it is shown only the text"},
		{name: "over-content", title: "Characters read for each 100 of bare content"},
	}},
}

func allFigures() (figures []figure) {
	for _, t := range trials {
		figures = append(figures, t.figures...)
	}
	return figures
}

// run gives the bridge a server of its own for one trial.
func (t trial) run(o *options, b bridge) ([]float64, error) {
	size := o.answerSize
	if t.large {
		size = o.largeSize
	}
	start := startServer
	if t.remote {
		start = startRemoteServer
	}
	srv, err := start(o, size)
	if err != nil {
		return nil, err
	}
	defer srv.Close()
	return t.measure(b, srv)
}

const (
	// warmUpCalls open the connections and let a JIT compiler settle.
	warmUpCalls = 500
	// largeCalls is the same for every bridge, because peak memory depends on it.
	largeCalls  = 11
	remoteCalls = 3
	// remoteRounds is enough for a figure that hardly varies and takes long.
	remoteRounds = 3
	settleTime   = 300 * time.Millisecond
)

// measureLoad subtracts the CPU time of a process that only started and warmed up.
func measureLoad(b bridge, srv *server) ([]float64, error) {
	o := srv.options
	warmUp := func(s *session) error {
		return s.load(o.inFlight, func() bool { return s.calls.made < warmUpCalls })
	}
	overhead, err := withSession(b, srv, warmUp)
	if err != nil {
		return nil, err
	}
	var calls float64
	var took time.Duration
	cpu, err := withSession(b, srv, func(s *session) error {
		if err := warmUp(s); err != nil {
			return err
		}
		before, began := s.calls.made, time.Now()
		err := s.load(o.inFlight, func() bool { return time.Since(began) < o.duration })
		calls = float64(s.calls.made - before)
		took = time.Since(began)
		return err
	})
	if err != nil {
		return nil, err
	}
	return []float64{calls / took.Seconds(), in(time.Microsecond, cpu-overhead) / calls}, nil
}

func measureDelay(b bridge, srv *server) (values []float64, err error) {
	_, err = withSession(b, srv, func(s *session) error {
		delay, err := addedDelay(s, srv, 3, srv.options.duration/2)
		if err == nil {
			values = []float64{in(time.Microsecond, delay)}
		}
		return err
	})
	return values, err
}

func measureLarge(b bridge, srv *server) (values []float64, err error) {
	_, err = withSession(b, srv, func(s *session) error {
		delay, err := addedDelay(s, srv, largeCalls, 0)
		if err != nil {
			return err
		}
		values = []float64{in(time.Millisecond, delay)}
		if !slices.Contains(srv.options.figures, "peak-memory") {
			return nil
		}
		peak, err := megabytes(s.cmd.Process, peakMemory)
		if err == nil {
			values = append(values, peak)
		}
		return err
	})
	return values, err
}

// addedDelay is the median time of a call through the bridge, less that on a bare socket.
func addedDelay(s *session, srv *server, count int, duration time.Duration) (time.Duration, error) {
	bare, err := dialBare(srv)
	if err != nil {
		return 0, err
	}
	defer bare.Close()
	direct, err := medianTime(count, duration, bare.roundTrip)
	if err != nil {
		return 0, err
	}
	bridged, err := medianTime(count, duration, s.roundTrip)
	return bridged - direct, err
}

func measureRemote(b bridge, srv *server) (values []float64, err error) {
	_, err = withSession(b, srv, func(s *session) error {
		took, err := medianTime(remoteCalls, 0, func() (time.Duration, error) {
			time.Sleep(srv.options.pace)
			return s.roundTrip()
		})
		if err == nil {
			values = []float64{in(time.Millisecond, took)}
		}
		return err
	})
	return values, err
}

func measureLaunch(b bridge, srv *server) ([]float64, error) {
	launch, err := medianTime(3, srv.options.duration/2, func() (launch time.Duration, err error) {
		_, err = withSession(b, srv, func(s *session) error {
			launch = s.launch
			return nil
		})
		return launch, err
	})
	if err != nil {
		return nil, err
	}
	return []float64{in(time.Millisecond, launch)}, nil
}

func measureIdle(b bridge, srv *server) (values []float64, err error) {
	_, err = withSession(b, srv, func(s *session) error {
		time.Sleep(settleTime)
		for _, line := range []string{currentMemory, privateMemory} {
			idle, err := megabytes(s.cmd.Process, line)
			if err != nil {
				return err
			}
			values = append(values, idle)
		}
		return nil
	})
	return values, err
}

// medianTime repeats a timing at least count times and for at least duration.
func medianTime(count int, duration time.Duration, timing func() (time.Duration, error)) (time.Duration, error) {
	var times []time.Duration
	for began := time.Now(); len(times) < count || time.Since(began) < duration; {
		took, err := timing()
		if err != nil {
			return 0, err
		}
		times = append(times, took)
	}
	return median(times), nil
}

func median[T time.Duration | float64](values []T) T {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[len(sorted)/2] + sorted[(len(sorted)-1)/2]) / 2
}

func in(unit, d time.Duration) float64 { return float64(d) / float64(unit) }
