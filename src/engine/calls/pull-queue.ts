/**
 * Holds items until the reader of a stream pulls them, so that the reader's code runs in its own async context and
 * not the writer's. Items are read before any error that follows them, which a ReadableStream's own queue would drop.
 */
export class PullQueue<Item> {
  private readonly items: Item[] = [];
  private ended: { error: unknown } | "whole" | undefined;
  private wake = () => {};

  push(item: Item): void {
    this.items.push(item);
    this.wake();
  }

  /** Ends the stream when `ending` settles, with its error if it rejects. */
  endWith(ending: Promise<unknown>): void {
    const end = (how: PullQueue<Item>["ended"]) => {
      this.ended = how;
      this.wake();
    };
    ending.then(
      () => end("whole"),
      (error) => end({ error }),
    );
  }

  /** `cancel` is called if the reader gives up. */
  toStream(cancel = () => {}): ReadableStream<Item> {
    return new ReadableStream({ pull: (controller) => this.pull(controller), cancel }, { highWaterMark: 0 });
  }

  /** With a high-water mark of zero, this is called only when the stream's own queue is empty. */
  private async pull(controller: ReadableStreamDefaultController<Item>): Promise<void> {
    while (this.items.length === 0 && !this.ended) {
      await new Promise<void>((wake) => {
        this.wake = wake;
      });
    }
    if (this.items.length > 0) for (const item of this.items.splice(0)) controller.enqueue(item);
    else if (this.ended === "whole") controller.close();
    else controller.error(this.ended?.error);
  }
}
