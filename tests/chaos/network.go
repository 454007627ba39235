package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"sync"

	"github.com/Shopify/toxiproxy/v2"
	"github.com/rs/zerolog"

	"github.com/docmesh/docmesh/tests/chaos/workload"
	"github.com/docmesh/docmesh/tests/harness"
)

// link is a loopback proxy between the services and one server.
type link struct{ proxy *toxiproxy.Proxy }

func newLink(target string) (*link, error) {
	l := &link{}
	return l, l.open("127.0.0.1:0", target)
}

func (l *link) open(listen, target string) error {
	l.close()
	l.proxy = toxiproxy.NewProxy(toxiproxy.NewServer(toxiproxy.NewMetricsContainer(nil), zerolog.Nop()), "link", listen, target)
	return l.proxy.Start()
}

func (l *link) address() string { return l.proxy.Listen }

// impair puts one of Toxiproxy's toxics on the server's answers. Requests still arrive and take effect.
func (l *link) impair(toxic, attributes string) error {
	_, err := l.proxy.Toxics.AddToxicJson(strings.NewReader(fmt.Sprintf(`{"type": %q, "attributes": %s}`, toxic, attributes)))
	return err
}

// renew drops every connection, and accepts sound ones.
// Taking a toxic off instead can block for ever on a connection that is closing.
func (l *link) renew() error { return l.open(l.address(), l.proxy.Upstream) }

func (l *link) close() {
	if l.proxy != nil {
		l.proxy.Stop()
	}
}

// flakyFailures outlasts the retries in process, so that the task goes through doc-retry.
const flakyFailures = 5

// newFlakyStore stands before the S3 server and answers 503 for single objects, which is no outage.
func newFlakyStore(target string) *httptest.Server {
	var (
		mu       sync.Mutex
		requests = map[string]int{}
	)
	refuses := func(object string) bool {
		mu.Lock()
		defer mu.Unlock()
		requests[object]++
		folder := path.Base(path.Dir(object))
		return folder == workload.UnreadableFolder || folder == workload.FlakyFolder && requests[object] <= flakyFailures
	}
	return harness.StoreProxy(target, func(r *http.Request) bool { return !refuses(r.URL.Path) })
}
