import { Component, type ReactNode } from 'react';
import { LoadError } from './EmptyState.tsx';

interface ErrorBoundaryProps {
  children: ReactNode;
  /** `children` are rendered again when this value changes. */
  resetKey?: unknown;
  /** `reset` renders `children` again. */
  renderFallback?: (error: unknown, reset: () => void) => ReactNode;
}

/** Catches a render error in `children`, so that the rest of the page stays mounted. */
export class ErrorBoundary extends Component<ErrorBoundaryProps, { error: unknown; resetKey?: unknown }> {
  override state = { error: null, resetKey: this.props.resetKey };

  static getDerivedStateFromError(error: unknown) {
    return { error };
  }

  static getDerivedStateFromProps({ resetKey }: ErrorBoundaryProps, state: { resetKey?: unknown }) {
    return resetKey === state.resetKey ? null : { error: null, resetKey };
  }

  override render() {
    const { error } = this.state;
    if (!error) return this.props.children;
    return (
      this.props.renderFallback?.(error, () => this.setState({ error: null })) ?? (
        <LoadError error={error} onRetry={() => location.reload()} />
      )
    );
  }
}
