package cli

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"math"
	"net"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/spf13/cobra"
	"google.golang.org/grpc"
	grpcbackoff "google.golang.org/grpc/backoff"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	docmeshv1 "github.com/docmesh/docmesh/proto/docmesh/v1"
	"github.com/docmesh/docmesh/services/gateway"
	"github.com/docmesh/docmesh/services/settings"
)

// outagePatience is how long a running command waits for the gateway to work again.
const outagePatience = 15 * time.Minute

// client is a command's connection to the gateway.
type client struct {
	*app
	settings settings.Settings
	tasks    docmeshv1.TaskServiceClient
	letters  docmeshv1.DeadLetterServiceClient
	access   docmeshv1.AccessServiceClient
	index    docmeshv1.SearchServiceClient
	session  docmeshv1.ConsoleServiceClient

	// reached is set once the gateway has taken a call, after which its silence is an outage and no wrong address.
	reached atomic.Bool
	// warnedAt is when the user was last told of an outage, in Unix seconds.
	warnedAt atomic.Int64
}

// withClient makes a command's action of work.
func (a *app) withClient(work func(ctx context.Context, c *client, args []string) error) func(*cobra.Command, []string) error {
	return a.withSettings(func(ctx context.Context, loaded settings.Settings, args []string) error {
		c := &client{app: a, settings: loaded}
		conn, err := c.dial()
		if err != nil {
			return err
		}
		defer conn.Close()
		c.tasks, c.letters, c.access = docmeshv1.NewTaskServiceClient(conn), docmeshv1.NewDeadLetterServiceClient(conn), docmeshv1.NewAccessServiceClient(conn)
		c.index, c.session = docmeshv1.NewSearchServiceClient(conn), docmeshv1.NewConsoleServiceClient(conn)
		return c.explain(work(metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+loaded.Token), c, args))
	})
}

func (c *client) dial() (*grpc.ClientConn, error) {
	if c.settings.URL == "" || c.settings.Token == "" {
		return nil, errors.New("this command needs a gateway: set DOCMESH_URL and DOCMESH_TOKEN, or run `make up` in a checkout")
	}
	address, err := url.Parse(c.settings.URL)
	if err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Hostname() == "" || address.User != nil || strings.Trim(address.Path, "/") != "" {
		return nil, errors.New("setting url (DOCMESH_URL) is not valid: want http://host:port or https://host:port")
	}
	security, port := insecure.NewCredentials(), "80"
	if address.Scheme == "https" {
		security, port = credentials.NewTLS(&tls.Config{MinVersion: tls.VersionTLS12}), "443"
	}
	reconnect := grpcbackoff.DefaultConfig
	reconnect.BaseDelay, reconnect.MaxDelay = 100*time.Millisecond, 2*time.Second
	return grpc.NewClient("passthrough:///"+net.JoinHostPort(address.Hostname(), cmp.Or(address.Port(), port)),
		grpc.WithTransportCredentials(security),
		grpc.WithConnectParams(grpc.ConnectParams{Backoff: reconnect, MinConnectTimeout: 10 * time.Second}),
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: 30 * time.Second}),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(math.MaxInt32)),
		grpc.WithUnaryInterceptor(func(ctx context.Context, method string, request, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
			return c.repeat(ctx, isRateLimit, func() error { return invoke(ctx, method, request, reply, conn, options...) })
		}))
}

func isRateLimit(err error) bool { return gateway.Reason(err) == "rate_limited" }

// insist is for calls that are safe to repeat: it waits out an outage.
func insist[Response any](ctx context.Context, c *client, call func() (Response, error)) (response Response, err error) {
	err = c.repeat(ctx, func(err error) bool {
		if status.Code(err) != codes.Unavailable || !c.reached.Load() {
			return isRateLimit(err)
		}
		const reminderSeconds = 30
		if now, last := time.Now().Unix(), c.warnedAt.Load(); now-last >= reminderSeconds && c.warnedAt.CompareAndSwap(last, now) {
			c.note("\nWaiting for the gateway: %s", status.Convert(err).Message())
		}
		return true
	}, func() error {
		response, err = call()
		return err
	})
	return response, err
}

func (c *client) repeat(ctx context.Context, passes func(error) bool, call func() error) error {
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval, pauses.MaxInterval = 20*time.Millisecond, 2*time.Second
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		err := call()
		if code := status.Code(err); err == nil || gateway.Reason(err) != "" && code != codes.Unauthenticated && code != codes.PermissionDenied {
			c.reached.Store(true)
		}
		if err != nil && !passes(err) {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}, backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(outagePatience))
	return err
}

// explain words a gRPC error for people.
func (c *client) explain(err error) error {
	// An error that wraps a status would lend it its own longer text.
	carrier, isStatus := errors.AsType[interface {
		error
		GRPCStatus() *status.Status
	}](err)
	if !isStatus {
		return err
	}
	switch failure := carrier.GRPCStatus(); {
	case failure.Code() == codes.Internal && strings.HasSuffix(failure.Message(), "invalid UTF-8"): // It never left this process.
		return misuse("an argument is not UTF-8: check the terminal's encoding")
	case gateway.Reason(err) == "":
		return fmt.Errorf("no answer from a gateway at %s (is it running, and is DOCMESH_URL right?): %s", c.settings.URL, failure.Message())
	case failure.Code() == codes.Unauthenticated:
		return fmt.Errorf("%s: check DOCMESH_TOKEN", failure.Message())
	default:
		return errors.New(failure.Message())
	}
}

// eachPage calls fetch with each page's token, until it returns none.
func eachPage(fetch func(token string) (next string, err error)) error {
	for token := ""; ; {
		next, err := fetch(token)
		if err != nil || next == "" {
			return err
		}
		token = next
	}
}

// listUpTo hands use the items of a list, limit of them unless that is 0, and tells the user if there are more.
func listUpTo[Item any](c *client, limit uint, fetch func(size int32, token string) (items []Item, next string, err error), use func(Item) error) error {
	var count uint
	err := eachPage(func(token string) (string, error) {
		size := uint(gateway.MaxItems)
		if limit > 0 {
			size = min(size, limit-count)
		}
		items, next, err := fetch(int32(size), token)
		for _, item := range items {
			if count++; err == nil {
				err = use(item)
			}
		}
		if next != "" && limit > 0 && count == limit {
			c.note("Showing the first %d; --limit 0 shows all.", limit)
			next = ""
		}
		return next, err
	})
	if err == nil && count == 0 {
		c.note("Nothing matches.")
	}
	return err
}
