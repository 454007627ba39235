package pipeline

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/docmesh/docmesh/libs/health"
	"github.com/docmesh/docmesh/libs/localstack"
	"github.com/docmesh/docmesh/tests/bench/measure"
)

// idlePipeline measures one page's trip through a pipeline with nothing else to do, and then doing nothing.
func idlePipeline(ctx context.Context, r *rig) error {
	const warmUp = 20
	if err := r.services.Start(ctx, localstack.Services...); err != nil {
		return err
	}
	a := newAuthor()
	var trips []time.Duration
	for i := range warmUp + r.sized(50, 10) {
		// A varying pause keeps the trips out of step with every timer.
		if i >= warmUp {
			health.Sleep(ctx, time.Duration(100+a.random.IntN(300))*time.Millisecond)
		}
		took, err := r.trip(ctx, a.pdf(1, pageLines))
		if err = errors.Join(a.err, err); err != nil {
			return err
		}
		trips = append(trips, took)
	}
	trips = trips[warmUp:]
	median := quantile(trips, 0.5)
	r.Section("An idle pipeline")
	r.Say("One PDF page of text, from the start of its upload over HTTP to the end of its result, %d times: "+
		"median %s ms, nine in ten within %s ms, slowest %s ms.",
		len(trips), milliseconds(median), milliseconds(quantile(trips, 0.9)), milliseconds(quantile(trips, 1)))
	r.judge("One text page, idle pipeline", "median under 100 ms", milliseconds(median)+" ms", median < 100*time.Millisecond)

	if err := r.awaitIndex(ctx); err != nil {
		return err
	}
	rest := time.Duration(r.sized(15, 5)) * time.Second
	used, err := r.running().during(func() error {
		health.Sleep(ctx, rest)
		return ctx.Err()
	})
	var busiest float64
	r.Say("Then %s without a task:", rest)
	r.Table([]string{"", "% of a core", "MB"}, repeat(len(everything), func(i int) []string {
		share := 100 * used.cpu(everything[i]).Seconds() / rest.Seconds()
		if i < len(localstack.Services) {
			busiest = max(busiest, share)
		}
		return []string{string(everything[i]), fmt.Sprintf("%.1f", share), measure.Megabytes(used.peak(everything[i]))}
	})...)
	r.judge("Idle services", "next to no CPU: under 1 % of a core each", fmt.Sprintf("%.1f %% at most", busiest), busiest < 1)
	return err
}

// trip uploads a file to the gateway, waits for its result, and checks it.
func (r *rig) trip(ctx context.Context, f file) (time.Duration, error) {
	began := time.Now()
	answer, err := r.call(ctx, http.MethodPost, "/v1/documents?fileName="+f.key, f.content)
	if err != nil {
		return 0, err
	}
	var read struct{ TaskID, Text string }
	if err := json.Unmarshal(answer, &read); err != nil {
		return 0, err
	}
	if answer, err = r.call(ctx, http.MethodGet, "/v1/tasks/"+read.TaskID+"/result?wait=300s", nil); err != nil {
		return 0, err
	}
	took := time.Since(began)
	if err := json.Unmarshal(answer, &read); err != nil {
		return 0, err
	}
	_, err = score([]file{f}, func(int) string { return read.Text })
	return took, err
}

// call makes one call to the gateway, which must succeed.
func (r *rig) call(ctx context.Context, method, path string, body []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, r.services.Endpoints().GatewayURL+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+r.Servers.Endpoints().Token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s %s answers %s: %.300s", method, path, response.Status, answer)
	}
	return answer, err
}
