package io.attacca;

/** Fails a task for good: no retry can help. It also counts as the cause of another exception. */
public class TerminalException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** Takes the task's reason. */
    public TerminalException(String message) {
        super(message);
    }

    /** Takes the task's reason, and a cause for its log. */
    public TerminalException(String message, Throwable cause) {
        super(message, cause);
    }
}
