package breakwater;

import com.sun.jdi.*;
import java.util.*;
import java.util.concurrent.*;

/**
 * Runs the program's code on one stopped thread, within a deadline, while the others stay as they
 * are.
 */
final class Invoker {
  /** How long an overdue call gets to end once it has been aborted. */
  private static final int ABORT_MS = 2000;

  private final VirtualMachine vm;
  private final ExecutorService pool = Executors.newCachedThreadPool();
  private final Set<ThreadReference> busy = ConcurrentHashMap.newKeySet();
  private final List<ObjectReference> kept = new ArrayList<>();

  /** Work for whoever waits for a call: the events that it raises, and its end. */
  private final BlockingQueue<Runnable> duringCall = new LinkedBlockingQueue<>();

  /** The thread whose call is being waited for, if its breakpoints count. Guarded by `this`. */
  private ThreadReference counting;

  /** Counts the times that the program was let run. */
  private volatile int runs;

  Invoker(VirtualMachine vm) {
    this.vm = vm;
  }

  boolean isBusy(ThreadReference thread) {
    return busy.contains(thread);
  }

  boolean canCall(ThreadReference thread) {
    return !isBusy(thread) && thread.suspendCount() == 1;
  }

  /**
   * Nothing in the program refers to what an evaluation makes, so it is held until the program
   * moves on.
   */
  <V extends Value> V keep(V value) {
    if (value instanceof ObjectReference) {
      ((ObjectReference) value).disableCollection();
      kept.add((ObjectReference) value);
    }
    return value;
  }

  void release() {
    runs++;
    kept.forEach(ObjectReference::enableCollection);
    kept.clear();
  }

  Value run(Frame frame, Callable<Value> call) throws InvocationException, ClassNotLoadedException {
    ThreadReference thread = frame.thread;
    frame.checkDeadline();
    if (isBusy(thread) && counting != null) {
      throw new RequestError("a method cannot be called inside an evaluated call; use fields");
    }
    if (!canCall(thread)) throw cannotCall();
    busy.add(thread);
    int run = runs;
    FutureTask<Value> result =
        new FutureTask<>(
            () -> {
              try {
                return call.call();
              } finally {
                busy.remove(thread);
                // The JVM suspends the thread again after a call, even if all else has moved on
                // since.
                if (runs != run) thread.resume();
              }
            }) {
          @Override
          protected void done() {
            duringCall.add(() -> {});
          }
        };
    try {
      await(result, frame);
      return keep(result.get());
    } catch (TimeoutException | InterruptedException late) {
      throw abort(thread, result);
    } catch (ExecutionException failed) {
      Throwable cause = failed.getCause();
      if (cause instanceof InvocationException) throw (InvocationException) cause;
      if (cause instanceof ClassNotLoadedException) throw (ClassNotLoadedException) cause;
      throw cause instanceof IncompatibleThreadStateException
          ? cannotCall()
          : RequestError.from(cause);
    }
  }

  /** Has the caller of `run` handle an event of its call. False if none counts on this thread. */
  synchronized boolean offer(ThreadReference thread, Runnable handler) {
    return thread.equals(counting) && duringCall.add(handler);
  }

  private void await(FutureTask<Value> result, Frame frame)
      throws InterruptedException, TimeoutException {
    setCounting(frame.countsPasses ? frame.thread : null);
    pool.execute(result);
    try {
      while (!result.isDone()) {
        if (frame.remainingMs() <= 0) throw new TimeoutException();
        Runnable work = duringCall.poll(frame.remainingMs(), TimeUnit.MILLISECONDS);
        if (work != null) work.run();
      }
    } finally {
      setCounting(null);
      for (Runnable work; (work = duringCall.poll()) != null; ) work.run();
    }
  }

  private synchronized void setCounting(ThreadReference thread) {
    counting = thread;
  }

  private static RequestError cannotCall() {
    return new RequestError(
        "The JVM can call methods only on the thread that a breakpoint or step has stopped. "
            + "Read fields instead, or step this thread first.");
  }

  /**
   * Throws an error into the thread. None can be made now, but the JVM keeps some of this kind in
   * stock.
   */
  private RequestError abort(ThreadReference thread, Future<Value> result) {
    try {
      thread.stop(vm.classesByName("java.lang.OutOfMemoryError").get(0).instances(1).get(0));
      result.get(ABORT_MS, TimeUnit.MILLISECONDS);
    } catch (ExecutionException ended) {
      // As intended.
    } catch (TimeoutException
        | InterruptedException
        | InvalidTypeException
        | RuntimeException stuck) {
      return new RequestError(
          "timeout",
          "It did not finish in time and is still running; it may need a lock that a paused thread holds. "
              + "This thread cannot be inspected until then: continue, or restart.");
    }
    return Frame.overdue();
  }
}
