package store

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
)

// ErrNameTaken means that a token which has not been revoked has that name.
var ErrNameTaken = errors.New("the name is taken")

// Token is an access token. Only the hash of its secret is kept.
type Token struct {
	Hash      []byte
	Name      string
	Scopes    []string
	CreatedAt time.Time
	ExpiresAt *time.Time
	RevokedAt *time.Time
}

const tokenColumns = `hash, name, scopes, created_at, expires_at, revoked_at`

// AddToken stores a token and returns it as stored.
func (s *Store) AddToken(ctx context.Context, token Token) (Token, error) {
	stored, err := collectOne(ctx, s.pool, pgx.RowToStructByPos[Token], `
		INSERT INTO docmesh_token (hash, name, scopes, expires_at) VALUES ($1, $2, $3, $4)
		ON CONFLICT DO NOTHING RETURNING `+tokenColumns, token.Hash, token.Name, token.Scopes, token.ExpiresAt)
	if errors.Is(err, pgx.ErrNoRows) {
		err = ErrNameTaken
	}
	return stored, describe("store the token", err)
}

// Tokens returns every token, oldest first.
func (s *Store) Tokens(ctx context.Context) ([]Token, error) {
	tokens, err := collect(ctx, s.pool, pgx.RowToStructByPos[Token], `SELECT `+tokenColumns+` FROM docmesh_token ORDER BY created_at`)
	return tokens, describe("read the tokens", err)
}

// RevokeToken returns ErrNotFound if no token in force has that name.
func (s *Store) RevokeToken(ctx context.Context, name string) error {
	_, err := collectOne(ctx, s.pool, pgx.RowTo[string],
		`UPDATE docmesh_token SET revoked_at = now() WHERE name = $1 AND revoked_at IS NULL RETURNING name`, name)
	return describe("revoke the token", err)
}

// Action is a call that an operator made to change something.
type Action struct {
	ID      int64
	At      time.Time
	Token   string
	Method  string
	Request string
	Outcome string
}

// BeginAction records an action before it is carried out, and returns its id.
func (s *Store) BeginAction(ctx context.Context, action Action) (id int64, err error) {
	err = s.pool.QueryRow(ctx, `INSERT INTO docmesh_action (token, method, request) VALUES ($1, $2, $3) RETURNING id`,
		action.Token, action.Method, action.Request).Scan(&id)
	return id, describe("record the action", err)
}

// EndAction records how an action ended.
func (s *Store) EndAction(ctx context.Context, id int64, outcome string) error {
	_, err := s.pool.Exec(ctx, `UPDATE docmesh_action SET outcome = $2 WHERE id = $1`, id, outcome)
	return describe("record the action's outcome", err)
}

// Actions returns up to limit actions, newest first, with ids below before unless that is 0.
func (s *Store) Actions(ctx context.Context, before int64, limit int) ([]Action, error) {
	actions, err := collect(ctx, s.pool, pgx.RowToStructByPos[Action], `
		SELECT id, at, token, method, request, outcome FROM docmesh_action
		WHERE $1::bigint = 0 OR id < $1 ORDER BY id DESC LIMIT $2`, before, limit)
	return actions, describe("list actions", err)
}

// ExpireAudit removes the actions, and the tokens that were revoked or expired, longer ago than age.
func (s *Store) ExpireAudit(ctx context.Context, age time.Duration) error {
	_, err := s.pool.Exec(ctx, `
		WITH actions AS (DELETE FROM docmesh_action WHERE at < now() - $1::interval)
		DELETE FROM docmesh_token WHERE least(revoked_at, expires_at) < now() - $1::interval`, age)
	return describe("expire actions and tokens", err)
}
