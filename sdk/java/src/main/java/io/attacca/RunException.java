package io.attacca;

/** An awaited run has ended in another way than COMPLETED. */
public final class RunException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final String status;

    RunException(String runId, String status, String reason) {
        super("run " + runId + " is " + status + (reason.isEmpty() ? "" : ": " + reason));
        this.status = status;
    }

    /** Returns FAILED, TIMED_OUT or TERMINATED. */
    public String status() {
        return status;
    }
}
