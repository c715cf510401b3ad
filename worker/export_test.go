package worker

import "time"

func (w *Worker) RecheckEvery(interval time.Duration) { w.recheck = interval }
