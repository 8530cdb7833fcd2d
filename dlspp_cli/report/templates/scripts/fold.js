// The line under a long list: "9 of 19 charts", and a button for the rest.

class Fold {
  constructor(holder, noun, onChange) {
    Object.assign(this, { noun, shown: Number(holder.dataset.shown), open: false });
    this.count = element("span");
    this.button = element("button", { type: "button" });
    this.element = element("p", { className: "fold" }, this.count, " ", this.button);
    holder.append(this.element);
    this.button.addEventListener("click", () => {
      this.open = !this.open;
      onChange();
      if (!this.open) this.element.scrollIntoView({ block: "nearest" });
    });
  }

  // Shows the first few of `items`, and any that must be `kept`.
  apply(items, kept = () => false) {
    items.forEach((item, place) => (item.hidden = !this.open && place >= this.shown && !kept(item)));
    const visible = items.filter((item) => !item.hidden).length;
    this.element.hidden = items.length <= this.shown;
    this.count.textContent = `${numberText(visible, 1)} of ${numberText(items.length, 1)} ${this.noun}`;
    this.button.textContent = this.open ? "Show fewer" : "Show all";
  }
}
