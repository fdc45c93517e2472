import '@fontsource-variable/inter/wght.css';
import './ui/base.css';
import './ui/controls.css';
import './ui/layout.css';
import './ui/overlays.css';
import { createRoot } from 'react-dom/client';
import { loadPreferredLanguage } from './i18n/i18n.ts';
import { App } from './shell/App.tsx';

const root = document.getElementById('root');
if (root) void loadPreferredLanguage().then(() => createRoot(root).render(<App />));
