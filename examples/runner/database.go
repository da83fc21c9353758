package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/berth/berth"
	"github.com/berth/berth/scheduler"
)

// The buckets. That of plans holds the scheduler's records, and that of the machine its drain.
var plansBucket, jobsBucket, machineBucket, drainKey = []byte("plans"), []byte("jobs"), []byte("machine"), []byte("drain")

// A job is one submission.
type job struct {
	// ID is the name, a dot and Number. None is ever used again, so no stored status can meet a later job.
	ID        string
	Number    uint64
	File      jobFile
	Submitted time.Time
	Suspended bool
}

func (j *job) spec() (berth.Job, error) {
	spec, err := j.File.job(j.ID)
	spec.Submitted = j.Submitted
	spec.Suspended = j.Suspended
	return spec, err
}

// A database is what outlives the server. Each method is one durable transaction.
type database struct{ *bbolt.DB }

// saved is all that a database holds.
type saved struct {
	stored scheduler.Stored
	jobs   map[string]*job
	drain  *berth.Drain
}

// openDatabase also makes sure that this is the only server of the file.
func openDatabase(path string) (database, error) {
	db, err := bbolt.Open(path, 0o600, &bbolt.Options{Timeout: 2 * time.Second})
	if errors.Is(err, bolterrors.ErrTimeout) {
		return database{}, fmt.Errorf("another runner is using %s", path)
	}
	return database{db}, err
}

// load makes the buckets if need be, and so comes before any other method.
func (db database) load() (saved, error) {
	all := saved{jobs: map[string]*job{}}
	err := db.Update(func(tx *bbolt.Tx) (err error) {
		for _, name := range [][]byte{plansBucket, jobsBucket, machineBucket} {
			if _, err := tx.CreateBucketIfNotExists(name); err != nil {
				return err
			}
		}
		all.stored, err = scheduler.ParseRecords(func(yield func(string, []byte) bool) {
			cursor := tx.Bucket(plansBucket).Cursor()
			for key, value := cursor.First(); key != nil && yield(string(key), value); {
				key, value = cursor.Next()
			}
		})
		if data := tx.Bucket(machineBucket).Get(drainKey); data != nil {
			err = errors.Join(err, json.Unmarshal(data, &all.drain))
		}
		return errors.Join(err, tx.Bucket(jobsBucket).ForEach(func(id, data []byte) error {
			j := &job{}
			all.jobs[string(id)] = j
			return json.Unmarshal(data, j)
		}))
	})
	return all, err
}

func (db database) storePlan(_ context.Context, plan scheduler.Plan) error {
	records, err := plan.Records()
	if err != nil {
		return err
	}
	return db.Update(func(tx *bbolt.Tx) (err error) {
		bucket := tx.Bucket(plansBucket)
		for _, r := range records {
			if r.Value == nil {
				err = errors.Join(err, bucket.Delete([]byte(r.Key)))
			} else {
				err = errors.Join(err, bucket.Put([]byte(r.Key), r.Value))
			}
		}
		return err
	})
}

// putJob stores a job, and gives a new one its number and ID.
func (db database) putJob(j *job) error {
	return db.Update(func(tx *bbolt.Tx) (err error) {
		bucket := tx.Bucket(jobsBucket)
		if j.ID == "" {
			if j.Number, err = bucket.NextSequence(); err != nil {
				return err
			}
			j.ID = fmt.Sprintf("%s.%d", j.File.Name, j.Number)
		}
		return put(bucket, []byte(j.ID), j)
	})
}

func (db database) deleteJob(id string) error {
	return db.Update(func(tx *bbolt.Tx) error { return tx.Bucket(jobsBucket).Delete([]byte(id)) })
}

func (db database) putDrain(drain *berth.Drain) error {
	return db.Update(func(tx *bbolt.Tx) error { return put(tx.Bucket(machineBucket), drainKey, drain) })
}

func put[T job | berth.Drain](bucket *bbolt.Bucket, key []byte, value *T) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return bucket.Put(key, data)
}
