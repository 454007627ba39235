package pipetest

import (
	"context"
	"io"
	"net"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// Link is a loopback TCP proxy that a test can cut.
type Link struct {
	listener net.Listener
	mu       sync.Mutex
	// whole ends when the link is cut.
	whole context.Context // It is the link's state.
	cut   context.CancelFunc
	// open counts the connections, and is added to under mu.
	open sync.WaitGroup
}

// NewLink forwards connections to target until the test ends.
func NewLink(tb testing.TB, target string) *Link {
	tb.Helper()
	listener, err := new(net.ListenConfig).Listen(tb.Context(), "tcp", "127.0.0.1:0")
	require.NoError(tb, err)
	link := &Link{listener: listener}
	link.Mend()
	var accepting sync.WaitGroup
	accepting.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			link.mu.Lock()
			whole := link.whole
			link.open.Go(func() { forward(whole, client, target) })
			link.mu.Unlock()
		}
	})
	tb.Cleanup(func() {
		require.NoError(tb, listener.Close())
		accepting.Wait()
		link.Cut()
	})
	return link
}

func forward(ctx context.Context, client net.Conn, target string) {
	server, err := new(net.Dialer).DialContext(ctx, "tcp", target)
	if err != nil {
		_ = client.Close()
		return
	}
	ctx, end := context.WithCancel(ctx)
	defer end()
	var copying sync.WaitGroup
	for from, to := range map[net.Conn]net.Conn{client: server, server: client} {
		copying.Go(func() {
			_, _ = io.Copy(to, from)
			end()
		})
	}
	<-ctx.Done()
	_, _ = client.Close(), server.Close()
	copying.Wait()
}

// Address is where clients connect.
func (l *Link) Address() string { return l.listener.Addr().String() }

// Cut closes every connection before it returns, and each new one until Mend.
func (l *Link) Cut() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.cut()
	l.open.Wait()
}

// Mend lets connections through again after Cut.
func (l *Link) Mend() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.whole == nil || l.whole.Err() != nil {
		l.whole, l.cut = context.WithCancel(context.Background())
	}
}

// FreeAddress returns a loopback address that nothing listens on. A connection stays on its port until the test ends,
// so that the kernel gives it to nobody who asks for any port, while a server that names it can still listen there.
func FreeAddress(tb testing.TB) string {
	tb.Helper()
	listener, err := new(net.ListenConfig).Listen(tb.Context(), "tcp", "127.0.0.1:0")
	require.NoError(tb, err)
	client, err := new(net.Dialer).DialContext(tb.Context(), "tcp", listener.Addr().String())
	require.NoError(tb, err)
	held, err := listener.Accept()
	require.NoError(tb, err)
	tb.Cleanup(func() { _, _ = client.Close(), held.Close() })
	require.NoError(tb, listener.Close())
	return listener.Addr().String()
}
