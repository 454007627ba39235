package blob

import (
	"net/http"

	"github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	smithyhttp "github.com/aws/smithy-go/transport/http"
	"go.opentelemetry.io/contrib/instrumentation/net/http/otelhttp"
	"go.opentelemetry.io/otel/metric/noop"
	"go.opentelemetry.io/otel/propagation"

	"github.com/docmesh/docmesh/libs/telemetry"
)

// traced gives a span, which lasts until the body has been read, to each request that is made
// within a trace. It records the URL and no header, and adds none to the signed request.
func traced(client s3.HTTPClient) s3.HTTPClient {
	return smithyhttp.ClientDoFunc(otelhttp.NewTransport(transportFunc(client.Do),
		otelhttp.WithFilter(func(r *http.Request) bool { return telemetry.Detailed(r.Context()) }),
		otelhttp.WithSpanNameFormatter(func(_ string, r *http.Request) string { return "S3." + middleware.GetOperationName(r.Context()) }),
		otelhttp.WithPropagators(propagation.NewCompositeTextMapPropagator()), otelhttp.WithMeterProvider(noop.NewMeterProvider()),
	).RoundTrip)
}

type transportFunc func(*http.Request) (*http.Response, error)

func (f transportFunc) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }
