package blob

import (
	"context"
	"errors"
	"net/http"
	"net/url"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/credentials/ec2rolecreds"
	"github.com/aws/aws-sdk-go-v2/credentials/processcreds"
)

// secured returns the AWS settings for the store alone: the services that hand out credentials keep their own.
func (c Config) secured(shared aws.Config) (aws.Config, error) {
	encryption, err := c.TLS.Client("s3")
	if err != nil {
		return shared, err
	}
	if c.Endpoint != "" {
		switch endpoint, err := url.Parse(c.Endpoint); {
		case err != nil || endpoint.User != nil || endpoint.Scheme != "http" && endpoint.Scheme != "https":
			return shared, errors.New("setting s3.endpoint (DOCMESH_S3_ENDPOINT) is not valid: want https://host:port, without credentials")
		case encryption != nil && endpoint.Scheme != "https":
			return shared, errors.New("the settings under s3.tls ask for TLS, so s3.endpoint (DOCMESH_S3_ENDPOINT) must start with https://")
		}
	}
	if client, ok := shared.HTTPClient.(*awshttp.BuildableClient); ok && encryption != nil {
		shared.HTTPClient = client.WithTransportOptions(func(transport *http.Transport) {
			transport.TLSClientConfig.GetClientCertificate = encryption.GetClientCertificate
			if encryption.RootCAs != nil { // Otherwise AWS_CA_BUNDLE holds.
				transport.TLSClientConfig.RootCAs = encryption.RootCAs
			}
		})
	}
	shared.Credentials = c.explained(shared.Credentials)
	return shared, nil
}

// explained makes the errors of the SDK's credential chain fit for a log.
func (c Config) explained(chain aws.CredentialsProvider) aws.CredentialsProvider {
	// The chain ends in instance metadata when nothing else is configured.
	exhausted := !c.InstanceMetadata && aws.IsCredentialsProvider(chain, (*ec2rolecreds.Provider)(nil))
	return aws.CredentialsProviderFunc(func(ctx context.Context) (aws.Credentials, error) {
		if exhausted {
			return aws.Credentials{}, errors.New("there are no AWS credentials: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, " +
				"or AWS_PROFILE, or give the workload a role; an EC2 instance's role needs s3.instance_metadata")
		}
		credentials, err := chain.Retrieve(ctx)
		if _, ok := errors.AsType[*processcreds.ProviderError](err); ok {
			// The SDK's error can quote what the program printed.
			return credentials, errors.New("the AWS profile's credential_process gave no usable credentials: run it by hand to see why")
		}
		return credentials, err
	})
}
