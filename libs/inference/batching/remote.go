package batching

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"net"
	"net/rpc"
	"time"

	"github.com/docmesh/docmesh/libs/inference"
)

// Serve answers the Remotes that connect, until listener is closed.
func (r *Runtime) Serve(listener net.Listener) error {
	server := rpc.NewServer()
	if err := server.RegisterName("Models", service{r}); err != nil {
		return err
	}
	for {
		connection, err := listener.Accept()
		if err != nil {
			return err
		}
		go server.ServeConn(connection)
	}
}

// The messages are aliases, since net/rpc refuses named types that are not exported.
type (
	traits = struct {
		FastIntegers bool
		Batch        int
	}
	compileCall = struct {
		Model   []byte
		Options inference.Options
	}
	runCall = struct {
		Model modelID
		Input inference.Tensor
	}
)

type service struct{ runtime *Runtime }

func (s service) Describe(_ bool, reply *traits) error {
	*reply = traits{s.runtime.FastIntegers(), s.runtime.Batch()}
	return nil
}

func (s service) Compile(call compileCall, id *modelID) error {
	*id = sha256.Sum256(call.Model)
	_, err := s.runtime.Compile(call.Model, call.Options)
	return err
}

func (s service) Run(call runCall, outputs *[]inference.Tensor) (err error) {
	known, ok := s.runtime.models.Load(call.Model)
	if !ok {
		return errors.New("run model: it is not compiled")
	}
	*outputs, err = known.(*model).Run(call.Input)
	return err
}

// Remote implements inference.Runtime with the Runtime that another process serves on a Unix socket.
type Remote struct {
	socket string
	traits traits
}

// Dial asks the runtime at socket what it can do.
func Dial(socket string) (*Remote, error) {
	r := &Remote{socket: socket}
	session, err := r.connect()
	if err != nil {
		return nil, err
	}
	return r, errors.Join(session.call("Describe", true, &r.traits, stuckAfter), session.Close())
}

// FastIntegers implements inference.Runtime.
func (r *Remote) FastIntegers() bool { return r.traits.FastIntegers }

// Batch implements inference.Runtime.
func (r *Remote) Batch() int { return r.traits.Batch }

// Compile implements inference.Runtime.
func (r *Remote) Compile(model []byte, options inference.Options) (inference.Session, error) {
	session, err := r.connect()
	if err != nil {
		return nil, err
	}
	if err := session.call("Compile", compileCall{model, options}, &session.id, 3*stuckAfter); err != nil {
		return nil, errors.Join(err, session.Close())
	}
	return session, nil
}

func (r *Remote) connect() (*remoteSession, error) {
	connection, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: r.socket})
	if err != nil {
		return nil, fmt.Errorf("reach the model process: %w", err)
	}
	return &remoteSession{Client: rpc.NewClient(connection), connection: connection}, nil
}

type remoteSession struct {
	*rpc.Client
	connection net.Conn
	id         modelID
}

func (s *remoteSession) Run(input inference.Tensor) (outputs []inference.Tensor, err error) {
	// It waits a little longer than the Runtime does, which by then knows that it is stuck.
	err = s.call("Run", runCall{s.id, input}, &outputs, stuckAfter+time.Second)
	return outputs, err
}

func (s *remoteSession) call(method string, call, reply any, limit time.Duration) error {
	late := time.AfterFunc(limit, func() { _ = s.connection.Close() }) // The call reports it.
	defer late.Stop()
	if err := s.Call("Models."+method, call, reply); err != nil {
		return fmt.Errorf("the model process: %w", err)
	}
	return nil
}
