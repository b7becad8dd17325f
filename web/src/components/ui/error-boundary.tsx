import { Component, type ReactNode } from "react";
import { Notice } from "./notice";
import { t } from "./strings";

/** Keeps content that cannot be rendered, such as a damaged record, from blanking the page. */
export class ErrorBoundary extends Component<{ children: ReactNode }> {
  override state = { failed: false };

  static getDerivedStateFromError() {
    return { failed: true };
  }

  override render() {
    return this.state.failed ? <Notice tone="error">{t("broken")}</Notice> : this.props.children;
  }
}
